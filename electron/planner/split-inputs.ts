import { borrowers, type Layout, type Model } from './layout.ts';
import type { PlanInput } from './types.ts';

/** Activations, positions and output rows, and a mask and two index lists for each of two caches. */
const FIXED_INPUTS = 12;

/**
 * An upper bound on the tensors that one stretch of the graph copies in from other devices. Past the fixed
 * ones, a block needs its slice of a per-layer input that was computed elsewhere, and the keys and values of
 * a cache that lies elsewhere.
 */
export function splitInputsNeeded(model: Model, layout: Layout): number {
  const needs = layout.spans.map((span) => {
    const takesSlices = model.perLayerInputValues > 0 && span.start > 0;
    const slices = takesSlices ? model.blocks.slice(span.start, span.end).length : 0;
    return FIXED_INPUTS + slices + 2 * borrowers(model, span).length;
  });
  return Math.max(0, ...needs);
}

export function splitInputLimit({ engine, restrictions }: PlanInput): { limit: number; grows: boolean } {
  const { splitInputLimit: abortedPast } = restrictions;
  if (abortedPast === undefined) return engine.splitInputs;
  return { limit: Math.min(abortedPast, engine.splitInputs.limit), grows: false };
}
