import { sum } from '../../planner/numbers.ts';

/** What a task takes of a loaded model. */
export interface Demand {
  slots: 'none' | 'one' | 'all';
  /** Its prompt, what it has written, and room to write more. */
  tokens: number;
  isUrgent: boolean;
}

export interface Capacity {
  slots: number;
  contextSize: number;
}

/** A task that is alone always starts, however large: cutting or refusing it is the model process's part. */
export function mayStart(next: Demand, running: Demand[], { slots, contextSize }: Capacity): boolean {
  if (running.length === 0) return true;
  if ([next, ...running].some((each) => each.slots === 'all')) return false;
  const inSlots = running.filter((each) => each.slots === 'one');
  if (next.slots === 'none' || inSlots.length === 0) return true;
  return inSlots.length < slots && sum([next, ...inSlots].map(({ tokens }) => tokens)) <= contextSize;
}

/** The newest tasks that must wait so that an urgent one can start; none where that wouldn't do. `running` is oldest first. */
export function toSuspend<D extends Demand>(next: Demand, running: D[], capacity: Capacity): D[] {
  if (!next.isUrgent) return [];
  // A task without a slot is over in a moment.
  const holders = running.filter((each) => each.slots !== 'none');
  const candidates = holders.filter((each) => !each.isUrgent).toReversed();
  for (let count = 0; count <= candidates.length; count++) {
    const suspended = candidates.slice(0, count);
    const rest = holders.filter((each) => !suspended.includes(each));
    if (mayStart(next, rest, capacity)) return suspended;
  }
  return [];
}

/** The window goes first, and then the order of arrival, which also puts interrupted work at the front. */
export function byPriority(a: { isUrgent: boolean; id: number }, b: { isUrgent: boolean; id: number }): number {
  return Number(b.isUrgent) - Number(a.isUrgent) || a.id - b.id;
}
