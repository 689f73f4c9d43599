import type { AnswerRequest } from '../contract/answer.ts';
import type { AnswerCheck } from '../contract/engine.ts';
import { turnWithRoom } from './answering.ts';
import type { Job } from './job.ts';
import { endProcess, newRun } from './model-run.ts';
import type { Parts } from './parts.ts';
import { createSupervisor, type Supervisor } from './supervisor.ts';

/** Rounding moves a little probability between likely tokens. A bad kernel picks other tokens altogether. */
const LEAST_OVERLAP = 0.5;

type NextTokens = [token: number, probability: number][];

export function agree(a: NextTokens, b: NextTokens): boolean {
  const total = (tokens: NextTokens): number => tokens.reduce((sum, [, probability]) => sum + probability, 0);
  const inB = new Map(b);
  const shared = total(a.map(([token, probability]) => [token, Math.min(probability, inB.get(token) ?? 0)]));
  return shared / Math.max(total(a), total(b)) >= LEAST_OVERLAP;
}

/** Treats a GPU that disagrees with the CPU as a crash, so the remedy ladder runs until they agree. */
export async function checkAnswer(
  parts: Parts,
  supervisor: Supervisor,
  job: Job,
  request: AnswerRequest,
): Promise<AnswerCheck> {
  const { run } = supervisor;
  const { plan } = await supervisor.persist(job, () => turnWithRoom(supervisor, job, request));
  if (plan.mode === 'cpu') {
    return {
      verdict: 'not-on-gpu',
      message: 'The model runs on the CPU, so no GPU fault can have changed this answer.',
    };
  }

  await endProcess(run);
  const onCpu = createSupervisor(parts, {
    ...newRun(run),
    settings: { ...run.settings, backend: 'cpu', gpuLayers: undefined, contextSize: plan.load.contextSize },
  });
  const expected = await onCpu
    .persist(job, async () =>
      (await onCpu.turn(job)).call((calls) => calls.nextTokens(0, request), { signal: job.signal }),
    )
    .finally(() => endProcess(onCpu.run));

  let disagreed = false;
  let action: string | null = null;
  const noting: Job = {
    ...job,
    emit(event) {
      if (event.type === 'crash') action = event.action;
      job.emit(event);
    },
  };
  await supervisor.persist(noting, async () => {
    const turn = await supervisor.turn(job);
    if (agree(expected, await turn.call((calls) => calls.nextTokens(0, request), { signal: job.signal }))) return;
    disagreed = true;
    throw await turn.host.condemn('wrong-output');
  });

  return disagreed
    ? { verdict: 'cured', message: `The GPU gave a wrong result. ${action} Ask again for a sound answer.` }
    : { verdict: 'matches-cpu', message: 'The GPU agrees with the CPU, so this answer is the model’s own.' };
}
