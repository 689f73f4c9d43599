import { RefusalError } from '../../protocol/errors.ts';

/** Far more than any schema has, and far less than overflows the stack of llama.cpp's parser. */
const MAX_NESTING = 256;

export function refuseDeepNesting(text: string): void {
  // Brackets in a string close none outside it. Prose may have a lone quote, so neither side is known to be the outside.
  const depths: [number, number] = [0, 0];
  let side: 0 | 1 = 0;
  for (const [mark] of text.matchAll(/\\.|["[\]{}]/g)) {
    if (mark === '"') side = side ? 0 : 1;
    if (mark === '[' || mark === '{') depths[side]++;
    if (mark === ']' || mark === '}') depths[side] = Math.max(0, depths[side] - 1);
    if (depths[0] + depths[1] > MAX_NESTING)
      throw new RefusalError('invalid-input', `The answer nests brackets more than ${MAX_NESTING} levels deep.`);
  }
}
