import type { Plan } from './types.ts';

/** The speed of one answer that had the model to itself. Plain JSON. */
export interface SpeedSample {
  /** Plans of one kind run about equally fast. */
  planKind: string;
  gpuWeightRatio: number;
  tokensPerSecond: number;
  atMs: number;
}

const SAMPLES_PER_PLAN = 5;
const SAMPLES_PER_MODEL = 40;
/** Free memory differs a little at each load, and with it the part of the weights that is left to the CPU. */
const LIKE_CPU_SHARE_RATIO = 1.12;

function planKind({ mode, engineBackend, load }: Plan): string {
  return [mode, mode === 'cpu' ? 'cpu' : engineBackend, load.threads, load.mmap, load.cacheType].join(' ');
}

function isOfLikePlan(sample: SpeedSample, plan: Plan): boolean {
  if (sample.planKind !== planKind(plan)) return false;
  const cpuShares = [1 - sample.gpuWeightRatio, 1 - plan.gpuWeightRatio];
  return plan.mode !== 'partial' || Math.max(...cpuShares) <= Math.min(...cpuShares) * LIKE_CPU_SHARE_RATIO;
}

/** The newest comes last. */
export function samplesUnder(plan: Plan, samples: SpeedSample[]): SpeedSample[] {
  return samples.filter((sample) => isOfLikePlan(sample, plan)).slice(-SAMPLES_PER_PLAN);
}

export function addSample(samples: SpeedSample[], plan: Plan, tokensPerSecond: number, atMs: number): SpeedSample[] {
  const all = [...samples, { planKind: planKind(plan), gpuWeightRatio: plan.gpuWeightRatio, tokensPerSecond, atMs }];
  const recent = samplesUnder(plan, all);
  return all.filter((sample) => recent.includes(sample) || !isOfLikePlan(sample, plan)).slice(-SAMPLES_PER_MODEL);
}

/** The median passes over a busy moment, and over an answer that drafting raced through. Of two, it takes the faster. */
export function withMeasuredSpeed(plan: Plan, samples: SpeedSample[]): Plan {
  const speeds = samplesUnder(plan, samples).map((sample) => sample.tokensPerSecond);
  const median = speeds.toSorted((a, b) => a - b)[speeds.length >> 1];
  return median === undefined ? plan : { ...plan, measuredTokensPerSecond: median };
}
