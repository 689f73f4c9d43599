import { MIB } from '../contract/units.ts';
import { samplesUnder, type SpeedSample } from './measured-speed.ts';
import type { Restrictions } from './restrictions.ts';
import type { Plan } from './types.ts';

/** A spill costs about nine tenths of the speed; the expected figure is rarely off by more than half. */
const SPILL_SPEED_RATIO = 0.25;
const NEARLY_FULL_RATIO = 0.8;
/** Other work slows an answer just as a spill does, so one says nothing. */
const SLOW_ANSWERS_IN_A_ROW = 2;
/** Less than a spill costs, and more than answers differ by. */
const CURED_SPEED_RATIO = 2;
/** Longer than a call or a build keeps the computer busy. */
const LASTING_MS = 6 * 3_600_000;

/** Whether the driver has probably moved part of a nearly full card's memory to RAM. */
export function isSpill(plan: Plan, measuredTokensPerSecond: number): boolean {
  const { mode, sharesSystemMemory, expectedTokensPerSecond, predicted, freeVramBytes } = plan;
  if (mode === 'cpu' || sharesSystemMemory || expectedTokensPerSecond === null) return false;
  const isFarSlower =
    measuredTokensPerSecond > 0 && measuredTokensPerSecond < expectedTokensPerSecond * SPILL_SPEED_RATIO;
  return isFarSlower && predicted.vramBytes >= freeVramBytes * NEARLY_FULL_RATIO;
}

/** Whether the last answers were slow enough to try a plan that leaves more room. */
export function suspectsSpill(plan: Plan, samples: SpeedSample[]): boolean {
  const last = samplesUnder(plan, samples).slice(-SLOW_ANSWERS_IN_A_ROW);
  return last.length === SLOW_ANSWERS_IN_A_ROW && last.every((sample) => isSpill(plan, sample.tokensPerSecond));
}

/**
 * What the speed with more room says of the suspected plan. Other work may have ended just then, so a spill is
 * `lasting` only if that plan was slow each time, on occasions far apart.
 */
export function judgeSpill(
  suspect: Plan,
  samples: SpeedSample[],
  tokensPerSecondWithRoom: number,
): 'none' | 'passing' | 'lasting' {
  const before = samplesUnder(suspect, samples);
  const [first, last] = [before[0], before.at(-1)];
  if (!first || !last || tokensPerSecondWithRoom < last.tokensPerSecond * CURED_SPEED_RATIO) return 'none';
  const wasAlwaysSlow = before.every((sample) => isSpill(suspect, sample.tokensPerSecond));
  return wasAlwaysSlow && last.atMs - first.atMs >= LASTING_MS ? 'lasting' : 'passing';
}

/** What makes the next plan leave more room than one that spilled. */
export function restrictionAfterSpill({
  predicted: { vramBytes },
}: Plan): Required<Pick<Restrictions, 'maxVramBytes'>> {
  return { maxVramBytes: Math.max(Math.floor(vramBytes - Math.max(vramBytes / 8, 256 * MIB)), 0) };
}
