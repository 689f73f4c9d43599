import { describe, expect, it } from 'vitest';
import { mayStart, toSuspend } from './admission.ts';
import { lastJobToStart, mustGiveWay } from './claims.ts';

const CAPACITY = { slots: 4, contextSize: 8192 };
const task = (tokens, more = {}) => ({ slots: 'one', tokens, isUrgent: false, ...more });
const urgent = (tokens, more) => task(tokens, { isUrgent: true, ...more });

describe('admission', () => {
  it('starts a task while there is a slot and the tokens fit, and a lone one always', () => {
    expect(mayStart(task(2048), [task(2048), task(2048), task(2048)], CAPACITY)).toBe(true);
    expect(mayStart(task(2049), [task(2048), task(2048), task(2048)], CAPACITY)).toBe(false);
    expect(mayStart(task(1), Array(4).fill(task(1)), CAPACITY)).toBe(false);
    expect(mayStart(task(99_999), [], CAPACITY)).toBe(true);
  });

  it('counts beside full slots, but not beside a task that has the process to itself', () => {
    const count = task(0, { slots: 'none' });
    expect(mayStart(count, Array(4).fill(task(2048)), CAPACITY)).toBe(true);
    expect(mayStart(count, [task(0, { slots: 'all' })], CAPACITY)).toBe(false);
    expect(mayStart(task(0, { slots: 'all' }), [task(1)], CAPACITY)).toBe(false);
  });

  it('suspends as few of the newest as it takes, only for the window, and never the window’s own', () => {
    const running = [task(2000), task(2001), task(2002), urgent(2003)];
    expect(toSuspend(urgent(100), running, CAPACITY)).toEqual([task(2002)]);
    expect(toSuspend(urgent(4000), running, CAPACITY)).toEqual([task(2002), task(2001)]);
    expect(toSuspend(urgent(7000), running, CAPACITY)).toEqual([]);
    expect(toSuspend(task(100), running, CAPACITY)).toEqual([]);
  });
});

describe('a model that must make room', () => {
  const claim = { leaving: [1], lastJobId: 5 };
  const job = (id, isUrgent = false) => ({ id, isUrgent });

  it('finishes the jobs that came before the claim, and starts no later one', () => {
    expect(lastJobToStart({ running: [job(4)], waiting: [job(6)] }, [claim])).toBe(5);
    expect(mustGiveWay({ running: [], waiting: [job(5), job(6)] }, claim, false)).toBe(false);
    expect(mustGiveWay({ running: [], waiting: [job(6)] }, claim, false)).toBe(true);
  });

  it('goes at once for the window, and never while it serves the window', () => {
    expect(mustGiveWay({ running: [job(4)], waiting: [] }, claim, true)).toBe(true);
    expect(mustGiveWay({ running: [], waiting: [job(9, true)] }, claim, true)).toBe(false);
    expect(lastJobToStart({ running: [], waiting: [job(9, true)] }, [claim])).toBe(Infinity);
  });
});
