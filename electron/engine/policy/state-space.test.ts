import { expect, it } from 'vitest';
import { GIB } from '../../contract/units.ts';
import { allowedStateBytes, pastLimit } from './state-space.ts';

it('gives states less than their limit on a filling disk, and nothing on a nearly full one', () => {
  const allowedGiB = (storedGiB, freeGiB) => allowedStateBytes(4 * GIB, storedGiB * GIB, freeGiB * GIB) / GIB;
  expect([allowedGiB(0, 100), allowedGiB(0, 6), allowedGiB(2, 4), allowedGiB(0, 1)]).toEqual([4, 2, 2, 0]);
});

it('prunes the least recently used', () => {
  const files = [3, 1, 2].map((usedAtMs) => ({ usedAtMs, bytes: 10 }));
  expect([30, 29, 9].map((limit) => pastLimit(files, limit).map(({ usedAtMs }) => usedAtMs))).toEqual([
    [],
    [1],
    [3, 2, 1],
  ]);
});
