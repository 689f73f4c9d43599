import { expect, it } from 'vitest';
import { agree } from './check.ts';

const cpu = [
  [1, 0.5],
  [2, 0.4],
  [3, 0.1],
];

it('puts a swap of two likely tokens down to rounding', () => {
  expect(
    agree(cpu, [
      [2, 0.48],
      [1, 0.44],
      [4, 0.08],
    ]),
  ).toBe(true);
});

it('calls other tokens, a flat spread and non-numbers a fault', () => {
  expect(
    agree(cpu, [
      [7, 0.9],
      [1, 0.1],
    ]),
  ).toBe(false);
  expect(
    agree(cpu, [
      [1, 0.001],
      [2, 0.001],
      [3, 0.001],
    ]),
  ).toBe(false);
  expect(agree(cpu, [[1, Number.NaN]])).toBe(false);
  expect(agree(cpu, [])).toBe(false);
});
