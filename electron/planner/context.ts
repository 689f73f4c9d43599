import { roundUp } from './numbers.ts';
import type { PlanInput } from './types.ts';

export const STARTING_CONTEXT_SIZE = 8192;
/** An embedding model reads a whole text in one batch, so its context is dear. */
const EMBEDDING_CONTEXT_SIZE = 2048;
const SMALLEST_CONTEXT_SIZE = 512;
const FORCED_CONTEXT_SIZE = 2048;
/** The engine allocates its cache in steps of this many tokens. */
export const CONTEXT_STEP = 256;

export function contextLimit({ costs, restrictions }: PlanInput): number {
  return Math.min(costs.trainedContextSize, restrictions.maxContextSize ?? Infinity);
}

/** Doubling keeps reloads rare as a chat grows. */
export function wantedContextSize(input: PlanInput): number {
  let size = input.costs.isEmbedding ? EMBEDDING_CONTEXT_SIZE : STARTING_CONTEXT_SIZE;
  while (size < (input.neededContextSize ?? 0)) size *= 2;
  return Math.min(input.settings.contextSize ?? size, contextLimit(input));
}

/** The sizes to try, largest first. */
export function contextSizes(input: PlanInput): number[] {
  const wanted = wantedContextSize(input);
  if (input.settings.contextSize !== undefined) return [wanted];
  const smaller = [roundUp(input.neededContextSize ?? Infinity, CONTEXT_STEP)];
  for (let size = SMALLEST_CONTEXT_SIZE; size < wanted; size *= 2) smaller.push(size, size * 1.5);
  return [wanted, ...new Set(smaller.filter((size) => size < wanted).toSorted((a, b) => b - a))];
}

/** A model that is loaded anyway gets a context that a chat can use, since no smaller one makes it fit. */
export function forcedContextSize(input: PlanInput): number {
  const useful = Math.max(FORCED_CONTEXT_SIZE, 2 * (input.neededContextSize ?? 0));
  return Math.min(input.settings.contextSize ?? roundUp(useful, CONTEXT_STEP), wantedContextSize(input));
}
