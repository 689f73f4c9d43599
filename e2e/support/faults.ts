import { execFile, execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cachedFolder } from './cache.ts';
import type { CliEvent, RunningCli } from './cli.ts';
import { requireLinux, Unavailable } from './need.ts';

/** What each way of harming the model process sends it, and what Headroom should say of it. */
export const FAULTS = {
  kill: { signal: 'SIGKILL', words: 'killed by the system or another program (SIGKILL)' },
  freeze: { signal: 'SIGSTOP', words: 'The engine stopped making progress.' },
  abort: { signal: 'SIGABRT', words: 'The process aborted (SIGABRT).' },
} as const;

/** Lets the watchdog end a frozen process soon, but not one that only waits its turn on a busy computer. */
export const SHORT_PATIENCE = { HEADROOM_HANG_SECONDS: '3' };

/** The `index`th event of a type, counted from 0, once it has come. */
export function nthEvent(run: RunningCli, type: string, index: number): Promise<CliEvent> {
  return run.waitFor((event) => event === run.ofType(type)[index]);
}

/** Signals the newest model process of a command. */
export function strike(run: RunningCli, signal: NodeJS.Signals): void {
  process.kill(run.ofType('started').at(-1).pid, signal);
}

/** The living model processes, of one owner or of any. */
export function modelProcesses(ownerPid?: number): number[] {
  const onWindows =
    'Get-CimInstance Win32_Process | % { $_.ProcessId, $_.ParentProcessId, $_.CommandLine -join [char]32 }';
  const table =
    process.platform === 'win32'
      ? execFileSync('powershell.exe', ['-NoProfile', '-Command', onWindows], { encoding: 'utf8' })
      : execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' });
  return [...table.matchAll(/^\s*(\d+)\s+(\d+) .*host\.js"?$/gm)]
    .filter(([, , parent]) => ownerPid === undefined || Number(parent) === ownerPid)
    .map(([, pid]) => Number(pid));
}

/** The environment in which a large cache takes far more memory than was planned. */
export async function leakingAllocator(): Promise<Record<string, string>> {
  requireLinux('LD_PRELOAD');
  const source = join(import.meta.dirname, 'leak.c');
  try {
    const folder = await cachedFolder('leak', readFileSync(source, 'utf8'), (cwd) =>
      promisify(execFile)('cc', ['-shared', '-fPIC', '-o', 'leak.so', source, '-ldl'], { cwd }),
    );
    return { LD_PRELOAD: join(folder, 'leak.so') };
  } catch (cause) {
    throw new Unavailable('a C compiler', 'Install gcc or clang.', { cause });
  }
}
