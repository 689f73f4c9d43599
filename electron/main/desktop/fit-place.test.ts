import { expect, it } from 'vitest';
import { fitInto } from './fit-place.ts';

const laptop = { x: 0, y: 25, width: 1366, height: 743 };

it('leaves a window where it is when the screen holds it', () => {
  const bounds = { x: 100, y: 50, width: 900, height: 600 };
  expect(fitInto(bounds, laptop)).toEqual(bounds);
});

it('brings back a window from a screen that has been unplugged', () => {
  expect(fitInto({ x: -1800, y: 900, width: 900, height: 600 }, laptop)).toEqual({
    x: 0,
    y: 168,
    width: 900,
    height: 600,
  });
});

it('shrinks a window that is larger than the screen', () => {
  expect(fitInto({ x: 2000, y: 0, width: 2560, height: 1440 }, laptop)).toEqual(laptop);
});
