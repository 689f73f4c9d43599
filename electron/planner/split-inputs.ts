import { borrowers, type Layout, type Model } from './layout.ts';
import type { PlanInput } from './types.ts';

/** Activations, positions and output rows, and a mask and two index lists for each of two caches. */
const FIXED_GPU_INPUTS = 12;
/** The CPU holds the graph's own inputs already, and takes only activations. */
const FIXED_CPU_INPUTS = 4;
/** The scheduler gives an operation on this many rows to the first GPU, wherever its weights lie. */
const OFFLOADED_ROWS = 32;

/**
 * An upper bound on the tensors that one stretch of the graph copies in from other devices. Past the fixed
 * ones, a block needs its slice of a per-layer input that was computed elsewhere, and the keys and values of
 * a cache that lies elsewhere.
 */
export function splitInputsNeeded(model: Model, { mode, spans, firstGpuBlock }: Layout): number {
  if (mode === 'cpu') return 0;
  const slicesPerBlock = model.perLayerInputValues > 0 ? 1 : 0;
  // The per-layer input has a row for each block.
  const isSlicedOnGpu = firstGpuBlock === 0 || model.blocks.length >= OFFLOADED_ROWS;
  const onCards = spans.map((span, card) => {
    const slices = card === 0 && isSlicedOnGpu ? 0 : slicesPerBlock * model.blocks.slice(span.start, span.end).length;
    return FIXED_GPU_INPUTS + slices + 2 * borrowers(model, span).length;
  });
  return Math.max(FIXED_CPU_INPUTS + (isSlicedOnGpu ? slicesPerBlock * firstGpuBlock : 0), ...onCards);
}

export function splitInputLimit({ engine, restrictions }: PlanInput): { limit: number; grows: boolean } {
  const { splitInputLimit: abortedPast } = restrictions;
  if (abortedPast === undefined) return engine.splitInputs;
  return { limit: Math.min(abortedPast, engine.splitInputs.limit), grows: false };
}
