import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** Spins for `busyMs`, rests for `restMs`, and so on. It ends by itself once its parent has gone. */
const LOOP = `
const [busyMs, restMs] = process.argv.slice(1).map(Number);
const parent = process.ppid;
console.log('busy');
while (process.ppid === parent) {
  for (const end = Date.now() + busyMs; Date.now() < end; );
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, restMs);
}`;

export interface OtherWork {
  busyMs: number;
  restMs: number;
  /** Linux shares the processor between sessions first, and only then between their threads. */
  hasOwnSession: boolean;
}

/** Another program that wants one core. */
export async function startOtherWork({ busyMs, restMs, hasOwnSession }: OtherWork): Promise<AsyncDisposable> {
  const child = spawn(process.execPath, ['-e', LOOP, String(busyMs), String(restMs)], {
    detached: hasOwnSession,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  await once(child.stdout, 'data');
  return {
    async [Symbol.asyncDispose]() {
      child.kill('SIGKILL');
      await once(child, 'exit');
    },
  };
}
