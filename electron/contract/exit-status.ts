import type { CrashFacts } from './crashes.ts';

export type ExitStatus = Pick<CrashFacts, 'platform' | 'exitCode' | 'signal'>;

export type Ending =
  | 'error'
  | 'exit'
  | 'unreadable'
  | 'killed'
  | 'asked-to-end'
  | 'abort'
  | 'bad-access'
  | 'bad-page'
  | 'bad-arithmetic'
  | 'illegal-instruction'
  | 'no-memory'
  | 'missing-library';

const SIGNALS: Record<string, Ending> = {
  SIGKILL: 'killed',
  SIGTERM: 'asked-to-end',
  SIGINT: 'asked-to-end',
  SIGHUP: 'asked-to-end',
  SIGABRT: 'abort',
  SIGTRAP: 'abort',
  SIGSEGV: 'bad-access',
  SIGBUS: 'bad-page',
  SIGFPE: 'bad-arithmetic',
  SIGILL: 'illegal-instruction',
};

/** A shell or container in between reports a signal as 128 plus its number, and a loader's failure as 127. */
const SHELL_CODES: Record<number, Ending> = {
  127: 'missing-library',
  132: 'illegal-instruction',
  134: 'abort',
  137: 'killed',
  139: 'bad-access',
  143: 'asked-to-end',
};

const WINDOWS_STATUSES: Record<number, Ending> = {
  0xc0000005: 'bad-access',
  0xc0000006: 'bad-page',
  0xc0000017: 'no-memory',
  0xc000001d: 'illegal-instruction',
  0xc000007b: 'missing-library',
  0xc0000094: 'bad-arithmetic',
  0xc000009a: 'no-memory',
  0xc000012d: 'no-memory',
  0xc0000135: 'missing-library',
  0xc0000138: 'missing-library',
  0xc0000139: 'missing-library',
  0xc000013a: 'asked-to-end',
  0xc0000142: 'missing-library',
  0xc0000374: 'abort',
  0xc0000409: 'abort',
};

const WORDS: Record<Ending, string> = {
  error: 'The engine reported an error',
  exit: 'The process ended',
  unreadable: 'The process ended with an exit code too damaged to read',
  killed: 'The process was killed by the system or another program',
  'asked-to-end': 'Another program told the process to end',
  abort: 'The process aborted',
  'bad-access': 'The process touched memory that it does not own',
  'bad-page': 'The process could not read a file that it had mapped',
  'bad-arithmetic': 'The process made an arithmetic error',
  'illegal-instruction': 'The process used an instruction that this processor lacks',
  'no-memory': 'The system had no memory left for the process',
  'missing-library': 'The process could not load a library',
};

export function readEnding({ platform, exitCode, signal }: ExitStatus): Ending {
  if (signal !== null) return SIGNALS[signal] ?? 'exit';
  if (exitCode === null) return 'error';
  // Sign-extended to 64 bits and rounded to a double, a code has lost the bits that told it apart.
  if (!Number.isSafeInteger(exitCode)) return 'unreadable';
  // Windows statuses arrive signed or unsigned.
  return (platform === 'win32' ? WINDOWS_STATUSES[exitCode >>> 0] : SHELL_CODES[exitCode]) ?? 'exit';
}

/** The signal or exit code in words, such as "The process aborted (SIGABRT)." */
export function describeExit(status: ExitStatus): string {
  const ending = readEnding(status);
  if (ending === 'error' || ending === 'unreadable') return `${WORDS[ending]}.`;
  const unsigned = (status.exitCode ?? 0) >>> 0;
  const isWindowsStatus = status.platform === 'win32' && unsigned >= 0x80000000;
  const code = isWindowsStatus ? `0x${unsigned.toString(16).toUpperCase()}` : status.exitCode;
  return `${WORDS[ending]} (${status.signal ?? `exit code ${code}`}).`;
}
