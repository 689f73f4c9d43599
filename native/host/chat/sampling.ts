import { randomInt } from 'node:crypto';
import type { ModelSource } from '../../protocol/load.ts';
import type { Sampling } from '../../protocol/request.ts';

const DEFAULTS = { temperature: 0.7, topK: 40, topP: 0.95, minP: 0.05, repeatPenalty: 1 };
const METADATA_KEYS = {
  temperature: 'temp',
  topK: 'top_k',
  topP: 'top_p',
  minP: 'min_p',
  repeatPenalty: 'penalty_repeat',
};
export const PENALTY_WINDOW_TOKENS = 64;

export type FullSampling = Sampling & typeof DEFAULTS;

/** The file's recommended sampling over Headroom's defaults. */
export function recommendedSampling(metadata: ModelSource['metadata']): FullSampling {
  const recommended = Object.entries(METADATA_KEYS).flatMap(([name, key]) => {
    const value = metadata[`general.sampling.${key}`];
    // Files hold 32-bit floats, in which 0.6 reads as 0.6000000238.
    return typeof value === 'number' && value >= 0 ? [[name, Number(value.toPrecision(6))] as const] : [];
  });
  return { ...DEFAULTS, ...Object.fromEntries(recommended) };
}

/** The request's sampling over the model's. */
export function samplingFor(model: FullSampling, request: Sampling = {}): FullSampling {
  return { ...model, ...Object.fromEntries(Object.entries(request).filter(([, value]) => value !== null)) };
}

/** The largest 32-bit value would ask llama.cpp for a random seed. */
export const seedOf = ({ seed = randomInt(2 ** 31) }: Sampling): number => Math.abs(seed % (2 ** 32 - 1));
