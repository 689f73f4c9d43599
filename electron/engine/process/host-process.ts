import { spawn } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { createBirpc } from 'birpc';
import type { HostCalls, HostEvent, OwnerCalls } from '../../../native/protocol/calls.ts';
import type { Core } from '../../core.ts';

const LOG_TAIL_CHARS = 48_000;
/** A grandchild may hold the pipes open after the exit. */
const LAST_OUTPUT_MS = 300;

export interface HostExit {
  exitCode: number | null;
  signal: string | null;
}

/** A child process running `native/host`. */
export interface HostProcess {
  pid: number;
  /** Calls reject once the process is gone. */
  calls: HostCalls;
  /** Resolves when the process is gone and its log is complete. */
  exited: Promise<HostExit>;
  subscribe(listener: (event: HostEvent) => void): () => void;
  log(): string;
  kill(): Promise<HostExit>;
}

export function startHostProcess({ runtime, env }: Core, switches: Record<string, string>): HostProcess {
  const { NODE_OPTIONS: _options, HF_TOKEN: _token, ...inherited } = env;
  const child = spawn(runtime.nodePath, [runtime.hostScript], {
    env: {
      // Huge pages for the weights make the CPU generate faster. Only glibc reads this.
      GLIBC_TUNABLES: 'glibc.malloc.hugetlb=1',
      ...inherited,
      // A backtrace starts a debugger, whose output would push the cause out of the log.
      GGML_NO_BACKTRACE: '1',
      ...switches,
    },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    // In the terminal's process group, Ctrl+C would look like a crash.
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  const pid = child.pid ?? 0;
  if (process.platform === 'linux') offerToSystemKiller(pid);

  let log = '';
  const append = (text: string): void => void (log = (log + text).slice(-LOG_TAIL_CHARS));
  for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', append);

  const listeners = new Set<(event: HostEvent) => void>();
  const rpc = createBirpc<HostCalls, OwnerCalls>(
    { report: (event) => listeners.forEach((listener) => listener(event)) },
    {
      // A message to a dying process may fail; its exit says why.
      post: (message) => void child.send(message, () => {}),
      on: (receive) => void child.on('message', receive),
      timeout: -1,
    },
  );

  const exited = new Promise<HostExit>((resolve) => {
    child.on('error', (error) => append(`${error.message}\n`));
    child.once('close', (exitCode, signal) => resolve({ exitCode, signal }));
    child.once('exit', (exitCode, signal) => setTimeout(resolve, LAST_OUTPUT_MS, { exitCode, signal }).unref());
  });
  void exited.then(() => rpc.$close());

  return {
    pid,
    calls: rpc,
    exited,
    log: () => log,
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    kill() {
      child.kill('SIGKILL');
      return exited;
    },
  };
}

/** If memory runs out, the system should end this process, which Headroom recovers from, before any other. */
function offerToSystemKiller(pid: number): void {
  writeFile(`/proc/${pid}/oom_score_adj`, '1000').catch(() => {});
}
