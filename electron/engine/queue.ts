import PQueue from 'p-queue';
import { HeadroomError } from '../contract/errors.ts';
import { cancelled } from './watched-host.ts';

export const MAX_WAITING = 32;

/** Runs one piece of work at a time, in order. */
export interface Queue {
  /** Work whose signal aborts while it waits never starts. Running work sees the abort and ends by itself. */
  add<T>(work: (signal: AbortSignal) => Promise<T>, options?: { signal?: AbortSignal; first?: boolean }): Promise<T>;
  abortRunning(): void;
  isIdle(): boolean;
  onIdle(): Promise<void>;
  /** Aborts all work, refuses more, and waits for the running one. */
  close(): Promise<void>;
}

export function createQueue(): Queue {
  const queue = new PQueue({ concurrency: 1 });
  const closing = new AbortController();
  let running: AbortController | undefined;

  return {
    async add(work, { signal, first = false } = {}) {
      if (!first && queue.size >= MAX_WAITING) {
        throw new HeadroomError(
          'busy',
          `${MAX_WAITING} requests are waiting for the model already. Try again shortly.`,
        );
      }
      const own = new AbortController();
      const aborted = AbortSignal.any([own.signal, closing.signal, ...(signal ? [signal] : [])]);
      if (aborted.aborted) throw cancelled();

      // The queue would hand on the turn of running work as soon as its signal aborts, so it gets one that can't.
      const waiting = new AbortController();
      const leave = (): void => waiting.abort(cancelled());
      aborted.addEventListener('abort', leave);
      return queue.add(
        () => {
          aborted.removeEventListener('abort', leave);
          running = own;
          return work(aborted);
        },
        { signal: waiting.signal, priority: Number(first) },
      );
    },
    abortRunning: () => running?.abort(),
    isIdle: () => queue.size + queue.pending === 0,
    onIdle: () => queue.onIdle(),
    close() {
      closing.abort();
      return queue.onIdle();
    },
  };
}
