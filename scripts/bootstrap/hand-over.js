import { ownNode } from '../../electron/own-node.js';
import { dieWithCaller } from '../lib/lifeline.js';
import { run } from '../lib/run.js';

const HANDED_OVER = 'HEADROOM_HANDED_OVER';

/**
 * Runs `work` if this is Headroom's own Node, and otherwise starts the same command again on that one.
 * @param {() => Promise<unknown>} work
 */
export async function onOwnNode(work) {
  if (process.execPath !== ownNode()) {
    process.exitCode = await run(ownNode(), process.argv.slice(1), { env: { ...process.env, [HANDED_OVER]: '1' } });
    return;
  }
  if (process.env[HANDED_OVER]) dieWithCaller();
  delete process.env[HANDED_OVER];
  await work();
}

/** @param {unknown} error */
export function report(error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
