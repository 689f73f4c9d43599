import { ASSISTANT_OPENING } from './vocabulary.ts';

const THOUGHT_TAG = /^<\/?think>$/;
/** The engine takes a token with such a name for one of its own. */
export const RESERVED_NAME = /^_?[<[].*[>\]]$/;
const UNSAYABLE = /[\0▁\ufffd]|<\|im_(start|end)\|>/;

/**
 * Cuts a text into tokens that the tokenizer finds again only at their own place, so that any beginning of the text
 * tells the model where it is. Words are the start; one that could be found elsewhere is joined to a neighbour.
 */
export function splitIntoPieces(text: string): string[] {
  if (UNSAYABLE.test(text)) throw new Error('A known text holds no NUL, U+2581, U+FFFD or ChatML marker.');
  const pieces = text.split(/(<\/?think>)/).flatMap((part) => part.match(/\s*\S{1,12}|\s+/gu) ?? []);
  const joinable = (left: number): boolean =>
    [pieces[left], pieces[left + 1]].every((piece) => piece && !THOUGHT_TAG.test(piece));

  for (let unclear = findUnclear(pieces); unclear.length > 0; unclear = findUnclear(pieces)) {
    const before = pieces.length;
    let lastJoined = Infinity;
    for (const index of unclear.toReversed()) {
      const left = [index, index - 1].find(joinable);
      if (left === undefined || left + 1 >= lastJoined) continue;
      pieces.splice(left, 2, pieces.slice(left, left + 2).join(''));
      lastJoined = left;
    }
    if (pieces.length === before) {
      throw new Error(`Vary the known text around ${JSON.stringify(unclear.map((index) => pieces[index]))}.`);
    }
  }
  return pieces;
}

/** The tokenizer cuts the longest pieces out first, so a piece is safe wherever it overlaps itself or a longer one. */
function findUnclear(pieces: string[]): number[] {
  const whole = ASSISTANT_OPENING + pieces.join('');
  const sizes = pieces.map((piece) => Buffer.byteLength(piece));
  const owners = [
    ...Array<number>(ASSISTANT_OPENING.length).fill(-1),
    ...pieces.flatMap((piece, index) => Array<number>(piece.length).fill(index)),
  ];
  return pieces.flatMap((piece, index) => {
    if (RESERVED_NAME.test(piece) && !THOUGHT_TAG.test(piece)) return [index];
    const size = Buffer.byteLength(piece);
    for (let at = whole.indexOf(piece); at !== -1; at = whole.indexOf(piece, at + 1)) {
      const overlapped = owners.slice(at, at + piece.length);
      const isOwn = owners[at] === index;
      if (!isOwn && !overlapped.some((owner) => (sizes[owner] ?? 0) > size)) return [index];
    }
    return [];
  });
}
