import { join } from 'node:path';
import { SANDBOX_ARGS } from '../electron/cli/window-program.ts';
import { ensureEngine } from '../native/build/ensure.ts';
import { APP_TARGETS, build, CLI_TARGETS } from './build/index.ts';
import { ensureElectron } from './lib/electron.ts';
import { dist, root } from './lib/paths.js';

export interface Launch {
  executablePath: string;
  args: string[];
}

/** Builds what the command line needs, and says how to start it. */
export async function prepareCli(): Promise<Launch> {
  await build(CLI_TARGETS);
  await ensureEngine({ root, env: process.env });
  return { executablePath: process.execPath, args: [join(dist, 'cli.js')] };
}

/** Builds and fetches what the window needs, and says how to start it. */
export async function prepareApp(): Promise<Launch> {
  const { executable } = await ensureElectron();
  await build(APP_TARGETS);
  // The command line tells this itself.
  const { notice } = await ensureEngine({ root, env: process.env });
  if (notice && !process.env.HEADROOM_ENGINE) console.error(notice);
  return { executablePath: executable, args: [root, ...SANDBOX_ARGS] };
}
