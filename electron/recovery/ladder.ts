import { describeCrash, wasEndedFromOutside } from '../contract/crash-words.ts';
import type { Restrictions } from '../planner/restrictions.ts';
import { ladderFor } from './ladders.ts';
import { applyRemedy, type RemedyName, type Situation } from './remedies.ts';

export interface LadderInput extends Situation {
  /** The remedies used since the last real progress. */
  tried: string[];
  /** Whether the user chose "Load anyway". */
  forced: boolean;
}

export type NextRemedy =
  | { kind: 'retry'; remedy: string; restrictions: Restrictions; action: string; remember: boolean }
  | { kind: 'stop'; lastWord: string };

/** One cause's ladder is shorter, but causes can take turns. The last of these tries is kept for the CPU. */
export const MAX_RETRIES = 12;

export function nextRemedy(input: LadderInput): NextRemedy {
  const { facts, diagnosis } = input;
  for (const remedy of untriedRemedies(input)) {
    const change = applyRemedy(remedy, input);
    if (!change) continue;
    const remember = change.restrictions !== input.restrictions && !wasEndedFromOutside(facts, diagnosis.cause);
    return { kind: 'retry', remedy, ...change, remember };
  }
  return { kind: 'stop', lastWord: lastWord(input) };
}

function untriedRemedies(input: LadderInput): RemedyName[] {
  const { facts, diagnosis, tried } = input;
  if (tried.length >= MAX_RETRIES || failedAsWarned(input)) return [];
  const ladder = ladderFor(facts, diagnosis.cause);
  // If another app took the memory after the plan was made, nothing is wrong with the model's settings.
  if (diagnosis.cause === 'gpu-out-of-memory') ladder.unshift('plan-again');
  const untried = ladder.filter((remedy) => count(tried, remedy) < count(ladder, remedy));
  return tried.length === MAX_RETRIES - 1 ? untried.filter((remedy) => remedy === 'cpu') : untried;
}

/** "Load anyway" already uses the leanest plan, so running out of memory leaves nothing to try. */
function failedAsWarned({ facts, diagnosis: { cause }, forced }: LadderInput): boolean {
  const ranOut = cause === 'host-out-of-memory' && !wasEndedFromOutside(facts, cause);
  return forced && (ranOut || facts.observed === 'took-app-down');
}

function lastWord({ facts, diagnosis, tried }: LadderInput): string {
  const { happened, advice } = describeCrash(facts, diagnosis.cause);
  if (tried.length === 0) return `${happened} ${advice}`;
  return `${happened} Headroom stopped after ${tried.length + 1} tries without progress. ${advice}`;
}

const count = (names: string[], name: string): number => names.filter((other) => other === name).length;
