import { expect, it } from 'vitest';
import { card, computer, planInput, planOf } from '../../../e2e/support/planning.ts';
import { afterRequest, afterResize, isFasterWhenSmaller, NO_HISTORY } from './shrinking.ts';

function grownOn(hardware) {
  const input = planInput('llama-8b', hardware, { neededContextSize: 60_000 });
  return { input, plan: planOf(input) };
}

it('shrinks a context only where the model then runs faster', () => {
  expect(isFasterWhenSmaller(grownOn(computer(32, [card(7)])), 2000)).toBe(true);
  expect(isFasterWhenSmaller(grownOn(computer(32, [card(7)])), 50_000)).toBe(false);
  expect(isFasterWhenSmaller(grownOn(computer(32, [card(24)])), 2000)).toBe(false);
  expect(isFasterWhenSmaller(grownOn(computer(32)), 2000)).toBe(false);
});

it('settles where long and short requests take turns', () => {
  let [history, isLarge, loads] = [NO_HISTORY, false, 0];
  for (let atMs = 0; atMs < 300; atMs++) {
    const isShort = atMs % 3 > 0;
    const after = afterRequest(history, { isShort, isUrgent: false, atMs });
    const resizes = isLarge ? after.shrinks : !isShort;
    history = resizes ? afterResize(after.history, isLarge ? 'shrank' : 'grew', atMs) : after.history;
    if (resizes) [isLarge, loads] = [!isLarge, loads + 1];
  }
  expect(loads).toBe(3);
});

it('keeps the context for the window’s long chat until the user leaves it or ten minutes pass', () => {
  const { history } = afterRequest(NO_HISTORY, { isShort: false, isUrgent: true, atMs: 0 });
  const shrinks = (isUrgent, minutes) =>
    afterRequest(history, { isShort: true, isUrgent, atMs: minutes * 60_000 }).shrinks;
  expect([shrinks(false, 1), shrinks(false, 11), shrinks(true, 1)]).toEqual([false, true, true]);
});
