import { MIB } from '../contract/units.ts';
import type { Restrictions } from './restrictions.ts';
import type { Plan } from './types.ts';

/** A spill costs about nine tenths of the speed; the expected figure is rarely off by more than half. */
const SPILL_SPEED_RATIO = 0.25;
const NEARLY_FULL_RATIO = 0.8;

/** Whether the driver has probably moved part of a nearly full card's memory to RAM. */
export function isSpill(plan: Plan, measuredTokensPerSecond: number): boolean {
  const { mode, sharesSystemMemory, expectedTokensPerSecond, predicted, freeVramBytes } = plan;
  if (mode === 'cpu' || sharesSystemMemory || expectedTokensPerSecond === null) return false;
  const isFarSlower =
    measuredTokensPerSecond > 0 && measuredTokensPerSecond < expectedTokensPerSecond * SPILL_SPEED_RATIO;
  return isFarSlower && predicted.vramBytes >= freeVramBytes * NEARLY_FULL_RATIO;
}

/** What makes the next plan leave more room than one that spilled. */
export function restrictionAfterSpill({
  predicted: { vramBytes },
}: Plan): Required<Pick<Restrictions, 'maxVramBytes'>> {
  return { maxVramBytes: Math.max(Math.floor(vramBytes - Math.max(vramBytes / 8, 256 * MIB)), 0) };
}
