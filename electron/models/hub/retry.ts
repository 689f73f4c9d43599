import { setTimeout as sleep } from 'node:timers/promises';
import { Interruption } from './failures.ts';

const FIRST_DELAY_MS = 250;
const LONGEST_DELAY_MS = 15_000;

export interface RetryOptions {
  /** How many tries in a row may get nowhere. */
  tries: number;
  signal?: AbortSignal;
  /** How far the work has got. A try that beats the best so far starts the count again. */
  reached?: () => number;
  /** Told why before each wait. Without it someone is watching a spinner, so a rate limit is not waited out. */
  onWait?: (reason: string) => void;
}

export async function withRetries<T>(work: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { tries, signal, reached = () => 0, onWait } = options;
  let best = reached();
  for (let failures = 1; ; failures++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Interruption)) throw error;
      if (reached() > best) [best, failures] = [reached(), 1];
      if (failures >= tries || (error.waitMs !== null && !onWait)) throw error;
      onWait?.(`${error.message} Headroom will try again by itself.`);
      const delayMs = error.waitMs ?? Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), LONGEST_DELAY_MS);
      await sleep(delayMs, undefined, { signal });
    }
  }
}
