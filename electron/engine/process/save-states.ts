import type { Guard } from './guard.ts';
import type { WatchedHost } from './watched-host.ts';

const MOST_MS = 2000;
/** A living process reports a few times a second. */
const FROZEN_AFTER_MS = 700;

/** Gives a process a moment to write the states that only it holds. One that is cut short costs a re-read. */
export async function saveStates(host: WatchedHost, guard?: Guard): Promise<void> {
  const { promise: isOver, resolve: end } = Promise.withResolvers<void>();
  const [deadline, silence] = [setTimeout(end, MOST_MS), setTimeout(end, FROZEN_AFTER_MS)];
  host
    .call('generate', (calls) => calls.saveStates(), { guard, onEvent: () => silence.refresh() })
    .then(end, () => end());
  await isOver;
  clearTimeout(deadline);
  clearTimeout(silence);
}
