import { RefusalError } from '../../protocol/errors.ts';

export interface Bounds {
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
}

/** As many digits as a JSON reader keeps exactly. */
const LARGEST = 10 ** 15 - 1;
const NONZERO_FRACTION = '"." "0"{0,5} [1-9] [0-9]{0,5}';

export const isBounded = (bounds: Bounds): boolean =>
  [bounds.minimum, bounds.maximum, bounds.exclusiveMinimum, bounds.exclusiveMaximum].some(
    (bound) => bound !== undefined,
  );

/** GBNF alternatives for the JSON numbers within `bounds`. */
export function numbersWithin(type: 'integer' | 'number', bounds: Bounds): string[] {
  const { minimum = -LARGEST, maximum = LARGEST, exclusiveMinimum = -Infinity, exclusiveMaximum = Infinity } = bounds;
  const lowest = Math.max(Math.ceil(minimum), Math.floor(exclusiveMinimum) + 1);
  const highest = Math.min(Math.floor(maximum), Math.ceil(exclusiveMaximum) - 1);
  const integers = [...magnitudes(lowest, highest), ...magnitudes(Math.max(1, -highest), -lowest).map(negative)];

  // A number with a fraction lies strictly between two integers, so it can't equal a whole bound.
  const floor = Math.ceil(Math.max(minimum, exclusiveMinimum));
  const ceiling = Math.floor(Math.min(maximum, exclusiveMaximum));
  const wholeParts = [...magnitudes(floor, ceiling - 1), ...magnitudes(-ceiling, -floor - 1).map(negative)];
  const fractions = wholeParts.map((whole) => `${whole} ${NONZERO_FRACTION}`);
  const choices = type === 'integer' ? integers : [...integers.map((integer) => `${integer} ".0"?`), ...fractions];
  if (choices.length === 0) throw new RefusalError('invalid-input', `No ${type} is within the schema's limits.`);
  return choices;
}

const negative = (digits: string): string => `"-" ${digits}`;

/** Covers a range of natural numbers with blocks that share their first digits, such as 1200 to 1799. */
function magnitudes(from: number, to: number): string[] {
  const last = Math.min(to, LARGEST);
  const blocks: string[] = [];
  for (let first = Math.max(0, from); first <= last;) {
    let free = 0;
    while (first > 0 && first % 10 ** (free + 1) === 0 && first + 10 ** (free + 1) - 1 <= last) free++;
    const lead = String(first / 10 ** free);
    const digit = Number(lead.at(-1));
    const steps = Math.min(10 - digit, Math.floor((last - first + 1) / 10 ** free));
    blocks.push(`"${lead.slice(0, -1)}" [${digit}-${digit + steps - 1}] [0-9]{${free}}`);
    first += steps * 10 ** free;
  }
  return blocks;
}
