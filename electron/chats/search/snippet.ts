import type { SearchHit } from '../../contract/chats.ts';
import { type Phrase, type PlacedTerm, placeTerms } from './terms.ts';

const CHARACTERS_BEFORE = 24;
const SNIPPET_LENGTH = 160;

type Range = [start: number, end: number];

/** The text around the first match, on one line. */
export function snippetOf(source: string, phrases: Phrase[]): Pick<SearchHit, 'snippet' | 'matches'> {
  const text = source
    .normalize('NFC')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  const terms = placeTerms(text);
  const ranges = findMatches(terms, phrases);
  const [firstStart, firstEnd] = ranges[0] ?? [0, 0];

  const from = firstStart - CHARACTERS_BEFORE;
  const start = from <= 0 ? 0 : (terms.find((term) => term.start >= from)?.start ?? 0);
  const lastWordEnd = terms.findLast((term) => term.end <= start + SNIPPET_LENGTH)?.end ?? 0;
  const end = text.length - start <= SNIPPET_LENGTH ? text.length : Math.max(firstEnd, lastWordEnd);

  const opening = start > 0 ? '…' : '';
  const shift = opening.length - start;
  return {
    snippet: opening + text.slice(start, end) + (end < text.length ? '…' : ''),
    matches: ranges.filter((range) => range[1] <= end).map((range) => [range[0] + shift, range[1] + shift]),
  };
}

function findMatches(terms: PlacedTerm[], phrases: Phrase[]): Range[] {
  const ranges: Range[] = [];
  for (const [at, first] of terms.entries()) {
    const phrase = phrases.find((candidate) => startsAt(terms, at, candidate));
    const last = phrase && terms[at + phrase.terms.length - 1];
    if (last && first.start >= (ranges.at(-1)?.[1] ?? 0)) ranges.push([first.start, last.end]);
  }
  return ranges;
}

function startsAt(terms: PlacedTerm[], at: number, phrase: Phrase): boolean {
  return phrase.terms.every((wanted, index) => {
    const found = terms[at + index]?.term;
    return phrase.open && index === phrase.terms.length - 1 ? found?.startsWith(wanted) : found === wanted;
  });
}
