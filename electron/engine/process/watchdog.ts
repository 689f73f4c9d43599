export const DEFAULT_PATIENCE_SECONDS = 15;

/** A slow GPU can work on one batch for minutes while the process waits without using the CPU. */
const WAITING_FACTOR = 10;
/** Compiling shaders keeps the CPU busy for minutes before anything is to be seen. */
const BUSY_FACTOR = 60;
/** Once tokens flow, their pace says what is normal. */
const FLOWING_FACTOR = 4;
const SLOWEST_GAP_FACTOR = 20;

/** How long ago each sign of life was last seen. Time that the computer slept is not counted. */
export interface Silence {
  /** Loaded bytes, a read slice of the prompt, or a token. */
  progressMs: number;
  /** Real use of the CPU or the disk. */
  workMs: number;
  /** Any message from the process; null where its silence proves nothing, as its work can't be seen from outside. */
  messageMs: number | null;
  /** The longest wait between two tokens; null before the second, and while any job does other work than writing. */
  slowestTokenGapMs: number | null;
}

export function isHung({ progressMs, workMs, messageMs, slowestTokenGapMs }: Silence, patienceMs: number): boolean {
  const idleMs = Math.min(progressMs, workMs);
  if (messageMs !== null && Math.min(idleMs, messageMs) > patienceMs) return true;
  if (
    slowestTokenGapMs !== null &&
    idleMs > Math.max(patienceMs * FLOWING_FACTOR, slowestTokenGapMs * SLOWEST_GAP_FACTOR)
  ) {
    return true;
  }
  return idleMs > patienceMs * WAITING_FACTOR || progressMs > patienceMs * BUSY_FACTOR;
}
