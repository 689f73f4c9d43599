import type { TuneResult } from '../contract/engine.ts';
import { fastestTiming, type Timing, type TuneCandidate, tuneCandidates } from '../planner/tune.ts';
import type { Job } from './job.ts';
import { endProcess, type ModelRun } from './model-run.ts';
import type { Parts } from './parts.ts';
import type { Supervisor } from './supervisor.ts';
import { Crash } from './watched-host.ts';

/** The first graphs compile shaders and fault pages in, which would count against whichever plan comes first. */
const WARM_UP = { promptTokens: 64, tokens: 4 };
const TRIAL_TOKENS = 32;
/** A slow computer gets a shorter prompt, so that no trial takes much longer than this. */
const PROMPT_SECONDS = 8;
const LONGEST_PROMPT_TOKENS = 2048;

type Trial = TuneCandidate & Timing;

/** Times a few plans, reporting after each, and keeps the best for this model on this computer. */
export async function tune(
  parts: Parts,
  supervisor: Supervisor,
  job: Job,
  report: (result: TuneResult) => void,
): Promise<void> {
  const { run } = supervisor;
  const { signal } = job;
  const { input, promptTokens } = await supervisor.persist(job, async () => {
    const turn = await supervisor.turn(job);
    const { promptTokensPerSecond } = await turn.call((calls) => calls.time(0, WARM_UP), { signal });
    const fitting = Math.min(
      promptTokensPerSecond * PROMPT_SECONDS,
      LONGEST_PROMPT_TOKENS,
      turn.plan.load.contextSize / 2,
    );
    return { input: turn.input, promptTokens: Math.ceil(fitting) };
  });

  async function time(): Promise<Timing> {
    const turn = await supervisor.turn(job);
    await turn.call((calls) => calls.time(0, WARM_UP), { signal });
    return turn.call((calls) => calls.time(0, { promptTokens, tokens: TRIAL_TOKENS }), { signal });
  }

  const trials: Trial[] = [];
  for (const candidate of tuneCandidates(input)) {
    await retune(run, candidate.tuning);
    try {
      trials.push({ ...candidate, ...(await time()) });
    } catch (error) {
      await endProcess(run);
      // A plan that crashes has lost the race; there is nothing to cure.
      if (!(error instanceof Crash)) throw error;
    }
    report(resultOf(trials));
  }

  const best = fastestTiming(trials);
  if (best && run.scope) parts.lessons.remember(run.scope, 'tuning', best.tuning);
  await retune(run, best?.tuning ?? {});
  await supervisor.persist(job, () => supervisor.turn(job));
  report(resultOf(trials, best));
}

async function retune(run: ModelRun, tuning: ModelRun['tuning']): Promise<void> {
  if (JSON.stringify(tuning) !== JSON.stringify(run.tuning)) await endProcess(run);
  run.tuning = tuning;
}

function resultOf(trials: Trial[], kept?: Trial): TuneResult {
  return {
    trials: trials.map((trial) => {
      const { label, tokensPerSecond, promptTokensPerSecond } = trial;
      return { label, tokensPerSecond, promptTokensPerSecond, kept: trial === kept };
    }),
  };
}
