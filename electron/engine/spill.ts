import type { AnswerSummary } from '../contract/answer.ts';
import { formatBytes } from '../contract/units.ts';
import { isSpill, restrictionAfterSpill } from '../planner/spill.ts';
import type { ModelRun } from './model-run.ts';
import type { Parts } from './parts.ts';
import { rememberCure } from './recoverer.ts';

/** Fewer tokens say more about the first graph than about the speed. */
const LEAST_TOKENS = 48;

/** A driver that pages a full GPU into RAM logs nothing; only the speed tells. The next plan then leaves more room. */
export function noteSpill(parts: Parts, run: ModelRun, { tokens, tokensPerSecond }: AnswerSummary): void {
  const { loaded } = run;
  if (!loaded || loaded.spilled || tokens < LEAST_TOKENS || !isSpill(loaded.plan, tokensPerSecond)) return;
  loaded.spilled = true;
  const restriction = restrictionAfterSpill(loaded.plan);
  run.restrictions = { ...run.restrictions, ...restriction };
  rememberCure(parts, run, [
    `Put at most ${formatBytes(restriction.maxVramBytes)} on the GPU, after it spilled into system memory.`,
  ]);
}

export function spillNotice(run: ModelRun | null): string | null {
  if (!run?.loaded?.spilled) return null;
  return 'The last answer was far slower than expected: the GPU’s memory probably spilled into system memory. The next one leaves more room.';
}
