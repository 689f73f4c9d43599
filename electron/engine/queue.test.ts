import { expect, it } from 'vitest';
import { createQueue, MAX_WAITING } from './queue.ts';

it('keeps the turn of aborted work until that has ended', async () => {
  const queue = createQueue();
  const order = [];
  const stop = new AbortController();
  const cleanedUp = Promise.withResolvers();
  const first = queue.add(() => cleanedUp.promise.then(() => order.push('first')), { signal: stop.signal });
  const second = queue.add(async () => order.push('second'));

  stop.abort();
  setTimeout(cleanedUp.resolve, 10);
  await Promise.all([first, second]);

  expect(order).toEqual(['first', 'second']);
});

it('refuses work past its bound, and has room again when a waiting caller leaves', async () => {
  const queue = createQueue();
  const running = Promise.withResolvers();
  const leaving = new AbortController();
  void queue.add(() => running.promise);
  const left = queue.add(async () => 'ran', { signal: leaving.signal });
  for (let waiting = 1; waiting < MAX_WAITING; waiting++) void queue.add(async () => {});

  await expect(queue.add(async () => {})).rejects.toMatchObject({ cause: 'busy' });
  leaving.abort();
  await expect(left).rejects.toMatchObject({ cause: 'cancelled' });
  const late = queue.add(async () => 'ran');
  running.resolve();

  expect(await late).toBe('ran');
});
