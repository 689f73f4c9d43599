export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

export const geometricMean = (values: number[]): number =>
  values.reduce((product, value) => product * value, 1) ** (1 / values.length);

export const times = (ratio: number): string => `${ratio.toFixed(2)}×`;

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
