import type { Job } from '../runner/job.ts';
import type { Runner } from '../runner/runner.ts';

export async function embed(
  runner: Runner,
  job: Job,
  texts: string[],
): Promise<{ vectors: number[][]; tokens: number }> {
  const result = await runner.run(job, {
    // Each text may fill the whole context.
    slots: 'all',
    run: ({ call }) =>
      call(
        (calls) => calls.embed(job.id, texts),
        (event) => event.type === 'reading' && job.emit({ type: 'reading', ratio: event.ratio }),
      ),
  });
  runner.progressed(job, Infinity);
  return result;
}
