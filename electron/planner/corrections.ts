import type { MemoryBreakdown, MemoryUse } from '../../native/protocol/load.ts';
import type { Buffers } from './buffers.ts';
import type { Layout, Sizing } from './layout.ts';
import type { Correction, ModelCosts } from './model-costs.ts';
import { minBy, sum } from './numbers.ts';
import type { Target } from './targets.ts';
import type { Plan } from './types.ts';

type Scales = Correction['vram'];
export type Subject = Omit<Correction, 'extraVramWeightBytes' | 'vram' | 'ram'>;

const KEPT_CORRECTIONS = 24;
/** Added on both sides of a ratio, so that a buffer estimated at nothing can be corrected too. */
const SMOOTHING_BYTES = 64 * 1024;
/** A plan that was not itself measured is given this much more room to compute in. */
const UNMEASURED_SCALE = 1.05;
/** From the trait that changes the error least to the one that changes it most. */
const TRAITS = ['gpuLayers', 'contextSize', 'cacheType', 'batchSize', 'mode', 'flashAttention', 'backend'] as const;

/** Within this much of the formulas' figure, a measured cache shows that they know the architecture. */
const CACHE_TOLERANCE = 0.005;

/** Only then is it known how the cache grows with the slots, so that one dry run speaks for any number of them. */
const confirmsFormulas = ({ vram, ram }: Correction): boolean =>
  [vram, ram].every(({ context }) => Math.abs(context - 1) <= CACHE_TOLERANCE);

const holdsForSlots = (correction: Correction, slots: number): boolean =>
  correction.slots === slots || confirmsFormulas(correction);

function distance(correction: Correction, subject: Subject): number {
  const ofTraits = sum(TRAITS.map((trait, rank) => (correction[trait] === subject[trait] ? 0 : 2 ** rank)));
  if (holdsForSlots(correction, subject.slots)) return ofTraits;
  // A dry run with more slots errs on the safe side.
  return ofTraits + 2 ** TRAITS.length * (correction.slots > subject.slots ? 1 : 2);
}

/** The stock engine counts its compute buffers as context. */
function separated(measured: MemoryUse, estimate: MemoryUse): MemoryUse {
  if (measured.computeBytes > 0) return measured;
  const contextBytes = Math.min(estimate.contextBytes, measured.contextBytes);
  return { ...measured, contextBytes, computeBytes: measured.contextBytes - contextBytes };
}

function scalesBetween(estimate: MemoryUse, reported: MemoryUse, floor: Scales = { context: 0, compute: 0 }): Scales {
  const measured = separated(reported, estimate);
  const ratio = (key: keyof MemoryUse): number => (measured[key] + SMOOTHING_BYTES) / (estimate[key] + SMOOTHING_BYTES);
  return {
    context: Math.max(ratio('contextBytes'), floor.context),
    compute: Math.max(ratio('computeBytes'), floor.compute),
  };
}

export function subjectOf(
  { target, sizing }: { target: Target; sizing: Sizing },
  { mode, gpuLayers }: Layout,
): Subject {
  return { backend: target.backend, mode, gpuLayers, ...sizing };
}

function subjectOfPlan({ engineBackend, mode, load }: Plan): Subject {
  const { flashAttention, cacheType, batchSize, contextSize, gpuLayers, slots } = load;
  return { backend: engineBackend, mode, flashAttention, cacheType, batchSize, contextSize, gpuLayers, slots };
}

/** Where the formulas have proved wrong, the lone user's plan is measured before slots are added to it. */
export function awaitsLoneDryRun({ corrections = [] }: ModelCosts, lone: Subject): boolean {
  return !corrections.every(confirmsFormulas) && !corrections.some((correction) => distance(correction, lone) === 0);
}

/** Whether these costs already hold a dry run of such a plan. */
export function isMeasured({ corrections = [] }: ModelCosts, plan: Plan): boolean {
  return corrections.some((correction) => distance(correction, subjectOfPlan(plan)) === 0);
}

/**
 * Adds what the engine's dry run said about a plan. Planning again then uses the engine's figures for that plan,
 * and the same ratios for those like it. Figures for one plan only ever rise, so planning and measuring settle.
 */
export function correctCosts(costs: ModelCosts, plan: Plan, measured: MemoryBreakdown): ModelCosts {
  const subject = subjectOfPlan(plan);
  const known = costs.corrections ?? [];
  const earlier = known.find((correction) => correction.slots === subject.slots && distance(correction, subject) === 0);
  const extraBytes = measured.vram.modelBytes - plan.estimate.vram.modelBytes;
  const correction = {
    ...subject,
    extraVramWeightBytes: Math.max(extraBytes, earlier?.extraVramWeightBytes ?? -Infinity),
    vram: scalesBetween(plan.estimate.vram, measured.vram, earlier?.vram),
    ram: scalesBetween(plan.estimate.ram, measured.ram, earlier?.ram),
  };
  const corrections = [...known.filter((each) => each !== earlier), correction].slice(-KEPT_CORRECTIONS);
  return { ...costs, corrections };
}

function scaled(use: MemoryUse, scales: Scales, computeScale: number, extraWeightBytes = 0): MemoryUse {
  const scale = (bytes: number, by: number): number => Math.max((bytes + SMOOTHING_BYTES) * by - SMOOTHING_BYTES, 0);
  return {
    modelBytes: Math.max(use.modelBytes + extraWeightBytes, 0),
    contextBytes: scale(use.contextBytes, scales.context),
    computeBytes: scale(use.computeBytes, scales.compute) * computeScale,
  };
}

export function applyCorrections({ corrections = [] }: ModelCosts, subject: Subject, estimate: Buffers): Buffers {
  const alike = corrections.filter(({ mode }) => (mode === 'cpu') === (subject.mode === 'cpu'));
  // What slots may have added never counts against a lone user.
  const usable = alike.filter((correction) => subject.slots > 1 || holdsForSlots(correction, 1));
  const nearest = minBy(usable.toReversed(), (correction) => distance(correction, subject));
  if (!nearest) return estimate;
  const isExact = distance(nearest, subject) === 0;
  const computeScale = isExact ? 1 : UNMEASURED_SCALE;
  // Weights that a GPU can't take stay in RAM. Only the measured plan may count on the side that they left.
  const moved = (bytes: number): number => (isExact ? bytes : Math.max(bytes, 0));
  const extraBytes = moved(nearest.extraVramWeightBytes);
  return {
    ram: scaled(estimate.ram, nearest.ram, computeScale, moved(-nearest.extraVramWeightBytes)),
    cards: estimate.cards.map((use) => scaled(use, nearest.vram, computeScale, extraBytes / estimate.cards.length)),
  };
}
