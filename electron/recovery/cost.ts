import { BACKEND_NAMES } from '../contract/hardware.ts';
import { formatBytes } from '../contract/units.ts';
import type { Restrictions } from '../planner/restrictions.ts';

/** What a cure costs the user, in a sentence or a few. */
export function describeCost(restrictions: Restrictions): string {
  const { maxContextSize, maxBatchSize, noFlashAttention } = restrictions;
  const costs = [
    speedCost(restrictions),
    maxContextSize && `The model sees at most ${maxContextSize} tokens of a chat.`,
    (maxBatchSize || noFlashAttention) && 'Long prompts take longer to read.',
  ];
  return costs.filter(Boolean).join(' ') || 'It should cost little or no speed.';
}

/** Only the largest loss of speed is worth telling. */
function speedCost(restrictions: Restrictions): string | null {
  const { cpuOnly, excludedBackends = [], maxVramBytes, maxGpuLayers, splitInputLimit, singleGpu } = restrictions;
  if (cpuOnly) return 'Answers come from the CPU alone, which is often several times slower.';
  if (excludedBackends.length > 0) {
    return `Answers may be slower without ${excludedBackends.map((backend) => BACKEND_NAMES[backend]).join(' and ')}.`;
  }
  if (maxVramBytes) return `Answers are slower with at most ${formatBytes(maxVramBytes)} on the GPU.`;
  if (maxGpuLayers !== undefined || splitInputLimit || singleGpu) {
    return 'Answers may be slower, as less of the model may run on the GPU.';
  }
  const { switches, leanestLoad, maxRamBytes, wholeLayers, noDrafting } = restrictions;
  if (leanestLoad || maxRamBytes || wholeLayers || noDrafting) return 'Answers may be somewhat slower.';
  return switches ? 'Answers are slightly slower with one or more of the GPU’s fast paths off.' : null;
}
