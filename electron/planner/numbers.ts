export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export const clamp = (value: number, low: number, high: number): number => Math.min(Math.max(value, low), high);

export const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;

export const range = (length: number): number[] => Array.from({ length }, (_, index) => index);

export function allLowest<Item>(items: Item[], score: (item: Item) => number): Item[] {
  const scores = items.map((item) => score(item));
  const lowest = scores.reduce((least, each) => Math.min(least, each), Infinity);
  return items.filter((_, index) => scores[index] === lowest);
}

/** The first of the items that score lowest. */
export function minBy<Item>(items: Item[], score: (item: Item) => number): Item | undefined {
  return allLowest(items, score)[0];
}
