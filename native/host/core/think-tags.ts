// Many models reason in think tags that their template doesn't mention, so llama.cpp takes those for text.
import { endsWithStartOf } from '../chat/markers.ts';
import type { Parsed } from './addon.ts';

export const THINK_TAGS = { start: '<think>', end: '</think>' };

export function spellThought(thought: string, { isOpen, closes }: { isOpen: boolean; closes: boolean }): string {
  if (thought === '' && !isOpen) return '';
  return (isOpen ? '' : `${THINK_TAGS.start}\n`) + thought + (closes ? `${THINK_TAGS.end}\n\n` : '');
}

/** Moves a thought at the start of the text to the reasoning. Undefined while the text may end inside a tag. */
export function splitThought(
  parsed: Parsed,
  { isOpen, isFinal }: { isOpen: boolean; isFinal: boolean },
): Parsed | undefined {
  const { start, end } = THINK_TAGS;
  const text = isOpen ? start + parsed.text : parsed.text.trimStart();
  const mayGoOn = !isFinal && parsed.calls.length === 0;
  if (!text.startsWith(start)) return mayGoOn && start.startsWith(text) ? undefined : parsed;
  const endsAt = text.indexOf(end);
  if (endsAt >= 0)
    return { ...parsed, reasoning: text.slice(start.length, endsAt), text: text.slice(endsAt + end.length) };
  return mayGoOn && endsWithStartOf(text, end)
    ? undefined
    : { ...parsed, reasoning: text.slice(start.length), text: '' };
}
