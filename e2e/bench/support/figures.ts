import { setTimeout } from 'node:timers/promises';

import { MIB } from '../../../electron/contract/units.ts';

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? Number.NaN) + (sorted[sorted.length >> 1] ?? Number.NaN)) / 2;
}

export const geometricMean = (values: number[]): number =>
  values.reduce((product, value) => product * value, 1) ** (1 / values.length);

export const times = (ratio: number): string => `${ratio.toFixed(2)}×`;

/** The median of the rounds' own ratios, and their range. */
export function pairedRatio(ours: number[], theirs: number[]): string {
  const ratios = ours.map((figure, round) => figure / (theirs[round] ?? Number.NaN));
  return `${times(median(ratios))} (${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)})`;
}

export const predictionError = (predictedBytes: number, measuredBytes: number): string =>
  `${(predictedBytes / MIB).toFixed(0)} / ${(measuredBytes / MIB).toFixed(0)} (${(100 * (predictedBytes / measuredBytes - 1)).toFixed(0)}%)`;

/** llama.cpp's threads spin for a while after their last token, which would count against the next side. */
const SPINNING_MS = 700;

/** Each side's result in each round, after a round to warm up. The order turns about, so that none gains by its place. */
export async function takeTurns<Name extends string, Side, Result>(
  rounds: number,
  sides: Record<Name, Side>,
  measure: (side: Side, round: number) => Promise<Result>,
): Promise<Record<Name, Result[]>> {
  const names = Object.keys(sides) as Name[];
  const results = Object.fromEntries(names.map((name) => [name, [] as Result[]])) as Record<Name, Result[]>;
  for (let round = 0; round <= rounds; round++) {
    for (const name of round % 2 === 0 ? names : names.toReversed()) {
      await setTimeout(SPINNING_MS);
      const result = await measure(sides[name], round);
      if (round > 0) results[name].push(result);
    }
  }
  return results;
}

/** Runs a round of turns several times, and gives each figure's median. */
export async function medianOfRounds<Key extends string>(
  rounds: number,
  round: () => Promise<Record<Key, number>>,
): Promise<Record<Key, number>> {
  const results: Record<Key, number>[] = [];
  while (results.length < rounds) results.push(await round());
  const keys = Object.keys(results[0] ?? {}) as Key[];
  return Object.fromEntries(keys.map((key) => [key, median(results.map((result) => result[key]))])) as Record<
    Key,
    number
  >;
}

/** Rows are printed as they come, since each takes a while. */
export function printRow(...cells: (string | number)[]): void {
  const shown = cells.map((cell) => (typeof cell === 'number' ? cell.toFixed(cell < 1000 ? 1 : 0) : cell));
  console.log(`| ${shown.join(' | ')} |`);
}

export function printHeading(...titles: string[]): void {
  console.log();
  printRow(...titles);
  printRow(...titles.map(() => '---'));
}
