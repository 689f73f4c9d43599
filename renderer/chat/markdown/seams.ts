import type { Element, ElementContent, Root, RootContent } from 'hast';
import { parseMarkdownIntoBlocks } from 'streamdown/core';
import type { CrashMark } from '../../../electron/contract/chats.ts';

export interface Segment {
  text: string;
  /** The crashes within this text, whose marks follow it. */
  marks: CrashMark[];
  /** Where each of them happened, from the start of this text. */
  seams: number[];
}

/** Cuts only between Markdown blocks, so a crash never breaks a table, a list or a piece of code in two. */
export function splitAtCrashes(text: string, marks: CrashMark[]): Segment[] {
  if (marks.length === 0) return [{ text, marks, seams: [] }];
  const segments: Segment[] = [];
  let waiting = marks;
  let start = 0;
  for (const [index, block] of parseMarkdownIntoBlocks(text).entries()) {
    const end = start + block.length;
    const inside = waiting.filter(({ offset }) => offset <= end);
    const previous = segments.at(-1);
    if (index > 0 && inside.length === 0 && previous?.marks.length === 0) previous.text += block;
    else segments.push({ text: block, marks: inside, seams: inside.map(({ offset }) => offset - start) });
    waiting = waiting.filter(({ offset }) => offset > end);
    start = end;
  }
  return waiting.length > 0 ? [...segments, { text: '', marks: waiting, seams: [] }] : segments;
}

const SEAM: Element = { type: 'element', tagName: 'span', properties: { className: ['seam'] }, children: [] };

/** A rehype plugin that puts a small tick at each offset of the source, without changing the text. */
export function rehypeSeams(offsets: number[]) {
  function mark(node: ElementContent): ElementContent[] {
    if (node.type === 'element') return [{ ...node, children: node.children.flatMap(mark) }];
    const { start, end } = node.position ?? {};
    if (start?.offset === undefined || end?.offset === undefined) return [node];
    const [from, to] = [start.offset, end.offset];
    const cuts = offsets.filter((offset) => offset > from && offset <= to).map((offset) => offset - from);
    return [0, ...cuts].flatMap((cut, index) => {
      const piece: ElementContent = { type: 'text', value: node.value.slice(cut, cuts[index]) };
      return index === 0 ? [piece] : [SEAM, piece];
    });
  }
  return (tree: Root): Root => ({
    ...tree,
    children: tree.children.flatMap<RootContent>((node) => (node.type === 'element' ? mark(node) : [node])),
  });
}
