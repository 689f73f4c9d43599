import { expect, it } from 'vitest';
import { titleFrom } from './title.ts';

it.each([
  ['Name three rivers.', 'Name three rivers.'],
  ['\n# Plan\n- buy  milk', 'Plan buy milk'],
  ['```js\nlet x = 1\n```', 'let x = 1'],
  [
    'Could you please explain how the tides work, and why there are two of them a day?',
    'Could you please explain how the tides work, and why there…',
  ],
  [`a${'😀'.repeat(40)}`, `a${'😀'.repeat(29)}…`],
  ['x'.repeat(100), `${'x'.repeat(60)}…`],
  ['  ', 'Untitled chat'],
])('titles %j as %j', (question, title) => {
  expect(titleFrom(question)).toBe(title);
});
