import { planModel } from '../../planner/plan.ts';
import type { Plan, PlanInput } from '../../planner/types.ts';
import { isClearlyFaster } from './placement-speed.ts';

/** The window's long chat counts as going on for this long after its last question. */
const LONG_CHAT_MS = 10 * 60_000;
const PATIENCE_FACTOR = 4;

/** What a model's requests have needed since its context grew. */
export interface ContextHistory {
  /** In a row, that a smaller and faster plan would have held. */
  shortRequests: number;
  /** How many of those it takes to shrink. */
  patience: number;
  longChatAtMs: number;
  /** While the last change of size was to a smaller one. */
  shrankAtMs: number;
}

export const NO_HISTORY: ContextHistory = {
  shortRequests: 0,
  patience: 1,
  longChatAtMs: -Infinity,
  shrankAtMs: -Infinity,
};

/** Whether a plan for that many tokens has a smaller context than the loaded one, and is clearly faster for it. */
export function isFasterWhenSmaller(loaded: { plan: Plan; input: PlanInput }, tokens: number): boolean {
  if ((loaded.input.neededContextSize ?? 0) <= tokens) return false;
  const smaller = planModel({ ...loaded.input, neededContextSize: tokens });
  return smaller.fits && smaller.plan.load.contextSize >= tokens && isClearlyFaster(smaller.plan, loaded.plan);
}

export function afterRequest(
  history: ContextHistory,
  { isShort, isUrgent, atMs }: { isShort: boolean; isUrgent: boolean; atMs: number },
): { history: ContextHistory; shrinks: boolean } {
  if (!isShort) {
    const longChatAtMs = isUrgent ? atMs : history.longChatAtMs;
    return { history: { ...history, shortRequests: 0, longChatAtMs }, shrinks: false };
  }
  const shortRequests = history.shortRequests + 1;
  // A short question from the window shows that the user has left the long chat.
  const longChatAtMs = isUrgent ? -Infinity : history.longChatAtMs;
  const shrinks = shortRequests >= history.patience && atMs - longChatAtMs > LONG_CHAT_MS;
  return { history: { ...history, shortRequests, longChatAtMs }, shrinks };
}

/** Growing back soon after shrinking shows that long and short requests take turns, so the next time takes longer. */
export function afterResize(history: ContextHistory, change: 'grew' | 'shrank', atMs: number): ContextHistory {
  if (change === 'shrank') return { ...history, shortRequests: 0, shrankAtMs: atMs };
  const wasPremature = atMs - history.shrankAtMs <= LONG_CHAT_MS;
  const patience = history.patience * (wasPremature ? PATIENCE_FACTOR : 1);
  return { ...history, shortRequests: 0, patience, shrankAtMs: -Infinity };
}
