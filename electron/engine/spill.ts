import type { AnswerSummary } from '../contract/answer.ts';
import { formatBytes } from '../contract/units.ts';
import { isSpill, restrictionAfterSpill } from '../planner/spill.ts';
import { type ModelRun, rememberRemedy } from './model-run.ts';
import type { Parts } from './parts.ts';

/** Fewer tokens say more about the first graph than about the speed. */
const LEAST_TOKENS = 48;

/** A driver that pages a full GPU into RAM logs nothing; only the speed tells. The next plan then leaves more room. */
export function noteSpill(parts: Parts, run: ModelRun, { tokens, tokensPerSecond }: AnswerSummary): void {
  const { loaded } = run;
  if (!loaded || loaded.spilled || tokens < LEAST_TOKENS || !isSpill(loaded.plan, tokensPerSecond)) return;
  loaded.spilled = true;
  const { maxVramBytes } = restrictionAfterSpill(loaded.plan);
  const before = run.restrictions;
  run.restrictions = { ...before, maxVramBytes };
  const action = `Put at most ${formatBytes(maxVramBytes)} on the GPU, after it spilled into system memory.`;
  rememberRemedy(parts.lessons, run, { before, after: run.restrictions, action });
}

export function spillNotice(run: ModelRun | null): string | null {
  if (!run?.loaded?.spilled) return null;
  return 'The last answer was far slower than expected: the GPU’s memory probably spilled into system memory. The next one leaves more room.';
}
