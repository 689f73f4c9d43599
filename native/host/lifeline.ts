import { Worker } from 'node:worker_threads';

const POLL_MS = 200;

/** An orphan gets a new parent. It is source text so that the process stays one file when bundled. */
const WATCH_PARENT = `setInterval(() => {
  if (process.ppid !== ${process.ppid}) process.kill(process.pid, 'SIGKILL');
}, ${POLL_MS})`;

/**
 * Ends this process with its parent. It kills rather than exits, since exiting waits for native work,
 * and watches from a thread of its own, since a driver can block the main one.
 * On Windows, Node's job object ends the children of a dead process.
 */
export function dieWithParent(): void {
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  if (process.platform !== 'win32') new Worker(WATCH_PARENT, { eval: true, execArgv: [] }).unref();
}
