const LONGEST = 60;
const MARKDOWN_START = /^\s*(?:```.*|[#>*-]+\s)/gm;

/** A title from the opening words of a question. It needs no model, so it is there at once and costs no answer time. */
export function titleFrom(question: string): string {
  const opening = question.trimStart().slice(0, 1000).replace(MARKDOWN_START, '');
  const line = opening.replace(/\s+/g, ' ').trim();
  if (line.length <= LONGEST) return line || 'Untitled chat';

  const words = new Intl.Segmenter(undefined, { granularity: 'word' }).segment(line);
  const wordStart = words.containing(LONGEST)?.index ?? 0;
  const cut = line.slice(0, wordStart > LONGEST / 2 ? wordStart : LONGEST).toWellFormed();
  return `${cut.replace(/[\s,;:.\uFFFD]+$/, '')}…`;
}
