import { ownNode } from '../../electron/own-node.js';
import { run } from '../lib/run.js';

/**
 * Runs `work` if this is Headroom's own Node, and otherwise starts the same command again on that one.
 * @param {() => Promise<unknown>} work
 */
export async function onOwnNode(work) {
  if (process.execPath === ownNode()) await work();
  else process.exitCode = await run(ownNode(), process.argv.slice(1));
}

/** @param {unknown} error */
export function report(error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
