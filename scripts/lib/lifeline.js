import { readFileSync } from 'node:fs';

const CHECK_MS = 200;

/** @param {number} pid */
export function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === 'EPERM';
  }
}

/** Ends this process when the one that started it is gone: npm's shell passes no signal on, nor can SIGKILL be. */
export function dieWithCaller() {
  const first = describeCaller();
  const timer = setInterval(() => {
    if (describeCaller() === first) return;
    clearInterval(timer);
    process.kill(process.pid, 'SIGTERM');
  }, CHECK_MS);
  timer.unref();
}

/** An orphan gets a new parent, except on Windows. Debian's `sh -c` stays between npm and its script. */
function describeCaller() {
  if (process.platform === 'win32') return String(isAlive(process.ppid));
  return `${process.ppid} ${process.platform === 'linux' ? parentOfShell(process.ppid) : ''}`;
}

/** @param {number} pid */
function parentOfShell(pid) {
  try {
    return /^\d+ \(sh\) \S (\d+)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))?.[1];
  } catch {
    return undefined;
  }
}
