import { SEAM } from '../chat/vocabulary.ts';
import type { Parsed, Parser } from './addon.ts';

/** Where a call may start, or else the last character. */
const NEXT_START = /[{<[]|\S\s*$/g;
const NOTHING: Parsed = { reasoning: '', text: '', calls: [] };

/**
 * Reads ever longer starts of one answer, and loses no text where the model leaves its format: what looked like
 * a call and is none stays text, and a real call may still follow. `plain` reads the format without calls.
 */
export function tolerantParser(parser: Parser, plain: () => Parser): (answer: string, isFinal: boolean) => Parsed {
  let skipped = 0;
  let before = NOTHING;
  let plainParser: Parser | undefined;

  function parseRest(rest: string, isFinal: boolean): Parsed | undefined {
    const parsed = tryParse(parser, rest, false);
    if (!parsed) {
      const start = tryParse(parser, rest, true);
      return start?.calls.some((call) => call.arguments !== '') ? start : undefined;
    }
    if (!isFinal || parsed.calls.length > 0) return parsed;
    // llama.cpp holds back an end that could start a marker. One more character shows that it doesn't.
    const closed = tryParse(parser, rest + SEAM, false) ?? parsed;
    return { ...parsed, reasoning: closed.reasoning.replace(SEAM, ''), text: closed.text.replace(SEAM, '') };
  }

  return (answer, isFinal) => {
    const skippedBefore = skipped;
    let rest = parseRest(answer.slice(skipped), isFinal);
    while (!rest && skipped < answer.length) {
      NEXT_START.lastIndex = skipped + 1;
      skipped = NEXT_START.exec(answer)?.index ?? answer.length;
      rest = parseRest(answer.slice(skipped), isFinal);
    }
    if (skipped === 0) return rest ?? NOTHING;
    if (skipped > skippedBefore) {
      const text = answer.slice(0, skipped);
      before = tryParse((plainParser ??= plain()), text, false) ?? { ...NOTHING, text };
    }
    return { ...before, text: before.text + (rest?.reasoning ?? '') + (rest?.text ?? ''), calls: rest?.calls ?? [] };
  };
}

export function tryParse(parser: Parser, text: string, isLenient: boolean): Parsed | undefined {
  try {
    return parser.parse(text, isLenient);
  } catch {
    return undefined;
  }
}
