import { expect, it } from 'vitest';
import { splitAtCrashes } from './seams.ts';

const TEXT = 'One.\n\nTwo.\n\n```js\nlet a;\n\nlet b;\n```\n\nThree.\n\nFour.';
const crashAt = (offset) => ({ part: 0, offset, reportId: 'report', action: null });

it('puts the mark after the block in which the crash happened', () => {
  const segments = splitAtCrashes(TEXT, [crashAt(TEXT.indexOf('let b'))]);

  expect(segments.map(({ text, marks }) => [text.trim(), marks.length])).toEqual([
    ['One.\n\nTwo.', 0],
    ['```js\nlet a;\n\nlet b;\n```', 1],
    ['Three.\n\nFour.', 0],
  ]);
  expect(segments[1].text.slice(segments[1].seams[0])).toMatch(/^let b/);
});

it('loses neither text nor a mark, wherever two crashes fall', () => {
  for (let offset = 0; offset <= TEXT.length; offset++) {
    const segments = splitAtCrashes(TEXT, [crashAt(offset), crashAt(TEXT.length)]);

    expect(segments.map(({ text }) => text).join('')).toBe(TEXT);
    expect(segments.flatMap(({ marks }) => marks)).toHaveLength(2);
  }
});
