import { expect, it } from 'vitest';
import { withDoubleDollars } from './dollars.ts';

it.each([
  ['Let $x$ be \\(y^2\\).', 'Let $$x$$ be $$y^2$$.'],
  ['\\[\na + b\n\\]', '$$\na + b\n$$'],
  ['$2 + 2 = 4$', '$$2 + 2 = 4$$'],
])('rewrites the mathematics in %j', (text, expected) => {
  expect(withDoubleDollars(text)).toBe(expected);
});

it.each([
  'It costs $5 or $10.',
  'From $5-$10, or US$ 7 and 8$.',
  'Run `echo $a$b` now.',
  '```sh\necho $HOME/$USER \\(x\\)\n```',
  '```sh\necho $HOME/$USER',
  'Set $HOME/$USER first.',
  '$$a$$ and $$\nb\n$$',
  'A plain \\$x\\$.',
])('leaves prices, code and finished formulas alone: %j', (text) => {
  expect(withDoubleDollars(text)).toBe(text);
});
