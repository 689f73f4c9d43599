import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive } from './lifeline.js';

const RETRY_MS = 100;
const TIME_TO_SIGN_MS = 5000;

/**
 * Runs `work` while no other process holds `lockFile`. The app's own lock needs SQLite, which Node 20 lacks.
 * @template T
 * @param {string} lockFile
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
export async function exclusively(lockFile, work) {
  mkdirSync(dirname(lockFile), { recursive: true });
  while (!tryToTake(lockFile)) await sleep(RETRY_MS);
  try {
    return await work();
  } finally {
    rmSync(lockFile, { force: true });
  }
}

/** @param {string} lockFile */
function tryToTake(lockFile) {
  try {
    writeFileSync(lockFile, String(process.pid), { flag: 'wx' });
    return true;
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'EEXIST') throw error;
    if (isAbandoned(lockFile)) rmSync(lockFile, { force: true });
    return false;
  }
}

/** @param {string} lockFile */
function isAbandoned(lockFile) {
  try {
    const holder = Number(readFileSync(lockFile, 'utf8'));
    return holder ? !isAlive(holder) : Date.now() - statSync(lockFile).mtimeMs > TIME_TO_SIGN_MS;
  } catch {
    return false; // Released meanwhile.
  }
}
