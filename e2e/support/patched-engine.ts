import { locateEngine } from '../../native/locate.ts';
import type { EngineInstall } from '../../native/manifest.ts';
import { root } from '../../scripts/lib/paths.js';
import { Unavailable } from './need.ts';

/** The tests' set-up has built it, wherever it can be built. */
export async function patchedEngine(): Promise<EngineInstall> {
  const engine = locateEngine({ root, env: process.env });
  if (engine.kind !== 'patched') throw new Unavailable('the patched engine', engine.notice ?? 'Unset HEADROOM_ENGINE.');
  return engine;
}
