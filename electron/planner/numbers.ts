export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export const clamp = (value: number, low: number, high: number): number => Math.min(Math.max(value, low), high);

export const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;

export const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

/** The first of the items that score lowest. */
export function minBy<Item>(items: Item[], score: (item: Item) => number): Item | undefined {
  let best: { item: Item; score: number } | undefined;
  for (const item of items) {
    const itemScore = score(item);
    if (!best || itemScore < best.score) best = { item, score: itemScore };
  }
  return best?.item;
}
