import { MAX_SLOTS } from '../../native/protocol/load.ts';
import { awaitsLoneDryRun, subjectOf } from './corrections.ts';
import { footprintOf, hasServingCore } from './footprint.ts';
import { range, sum } from './numbers.ts';
import { type Candidate, candidateOf, fits } from './search.ts';

/** The same placement, sizes and load mode. */
function resized({ setup, layout, load }: Candidate, slots: number): Candidate {
  const shared = { ...setup, sizing: { ...setup.sizing, slots } };
  return candidateOf(shared, layout, footprintOf(shared, layout), load);
}

function takesNoMore({ footprint, ram }: Candidate, lone: Candidate): boolean {
  return sum(footprint.cardBytes) <= sum(lone.footprint.cardBytes) && ram.peakBytes <= lone.ram.peakBytes;
}

function fitsSlack(candidate: Candidate): boolean {
  const { setup, footprint } = candidate;
  const isInBudget = setup.target.cards.every((card, index) => (footprint.cardBytes[index] ?? 0) <= card.budgetBytes);
  return isInBudget && fits(candidate) && !setup.input.restrictions.leanestLoad;
}

/** A lone user's plan, with as many slots as the memory that it leaves over can hold. */
export function withMostSlots(lone: Candidate): Candidate {
  const { setup, layout } = lone;
  if (!hasServingCore(setup) || awaitsLoneDryRun(setup.model, subjectOf(setup, layout))) return lone;
  // Each running answer has a token in every batch.
  const counts = range(Math.min(MAX_SLOTS, setup.sizing.batchSize) + 1).slice(2);
  const all = counts.map((slots) => resized(lone, slots));
  return all.findLast((candidate) => takesNoMore(candidate, lone) || fitsSlack(candidate)) ?? lone;
}
