import type { JobEvent } from '../../protocol/calls.ts';
import { type Job, TEXT_INTERVAL_MS } from '../job.ts';

/** A job whose text goes out once the engine has started on the next token, and in bursts where tokens come quickly. */
export function inBursts(job: Job): Job & { flush(): void } {
  const waiting: JobEvent[] = [];
  let pause: NodeJS.Timeout | undefined;
  const flush = (): void => waiting.splice(0).forEach(job.report);

  function sendText(): void {
    pause = undefined;
    if (waiting.length === 0) return;
    setImmediate(flush);
    pause = setTimeout(sendText, TEXT_INTERVAL_MS);
  }

  function report(event: JobEvent): void {
    waiting.push(event);
    if (event.type !== 'written') flush();
    else if (!pause) sendText();
  }
  return { ...job, report, flush };
}
