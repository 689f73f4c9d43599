import type { Plan } from '../../planner/types.ts';

const GPU_SPEEDUP = 10;
/** Mapped weights are not repacked for the CPU. */
const MAPPED_SLOWDOWN = 1.15;
/** A smaller difference is not worth a load. */
const CLEAR_GAIN = 1.1;

/** Where the weights lie is all that counts. A plan's expected speed also falls with the size of an empty context. */
function tokenCost({ gpuWeightRatio, load }: Plan): number {
  return (1 - gpuWeightRatio) * (load.mmap ? MAPPED_SLOWDOWN : 1) + gpuWeightRatio / GPU_SPEEDUP;
}

export const isClearlyFaster = (plan: Plan, than: Plan): boolean => tokenCost(than) > tokenCost(plan) * CLEAR_GAIN;
