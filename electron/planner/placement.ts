import { footprintOf, type Setup } from './footprint.ts';
import { isWithin, type Layout, type MovableTensor, wholeLayers } from './layout.ts';
import { range, sum } from './numbers.ts';
import { splitInputLimit, splitInputsNeeded } from './split-inputs.ts';

function excessBytes(setup: Setup, layout: Layout): number[] {
  const { cardBytes } = footprintOf(setup, layout);
  return setup.target.cards.map((card, index) => (cardBytes[index] ?? 0) - card.budgetBytes);
}

const fitsCards = (setup: Setup, layout: Layout): boolean => excessBytes(setup, layout).every((bytes) => bytes <= 0);

/** Moves feed-forward weights to RAM until each card has room, or none are left. */
function withTensorsInRam(setup: Setup, whole: Layout): Layout {
  const layout: Layout = { ...whole, mode: 'partial' };
  const excess = excessBytes(setup, layout);
  const inRam = layout.spans.flatMap((span, card) => {
    const moved: MovableTensor[] = [];
    let leftBytes = excess[card] ?? 0;
    for (const tensor of setup.model.movable) {
      if (leftBytes <= 0) break;
      if (!isWithin(span, tensor.block)) continue;
      moved.push(tensor);
      leftBytes -= tensor.bytes;
    }
    return moved;
  });
  return inRam.length > 0 ? { ...layout, inRam } : whole;
}

export function placesTensors({ engine, restrictions, tuning }: Setup['input']): boolean {
  const wantsWhole = restrictions.wholeLayers || tuning?.placement === 'whole-layers';
  return engine.features.includes('tensor-placement') && !wantsWhole;
}

/** From the most layers that are allowed down to one on each card. */
function wholeLayouts({ input, model, target }: Setup, cardBytes: number[]): Layout[] {
  const most = Math.min(model.totalLayers, input.restrictions.maxGpuLayers ?? Infinity);
  const counts = range(most + 1).slice(target.cards.length);
  return counts.toReversed().map((gpuLayers) => wholeLayers(model, gpuLayers, cardBytes));
}

function withinSplitLimit({ input, model }: Setup, layout: Layout): boolean {
  const { limit, grows } = splitInputLimit(input);
  return grows || splitInputsNeeded(model, layout) <= limit;
}

/** The user's own layer count or, where a crash has ruled that out, the nearest below it, else above it. */
function chosenLayouts(setup: Setup, chosen: number): Layout[] {
  const { splitInputLimit: abortedPast, maxVramBytes = Infinity } = setup.input.restrictions;
  const freeBytes = setup.target.cards.map(({ gpu }) => gpu.freeBytes);
  const all = wholeLayouts(setup, freeBytes).filter(
    (each) => abortedPast === undefined || withinSplitLimit(setup, each),
  );
  const layout =
    all.find((each) => each.gpuLayers <= chosen && sum(footprintOf(setup, each).cardBytes) <= maxVramBytes) ??
    all.findLast((each) => abortedPast !== undefined && fitsCards(setup, each));
  return layout ? [layout] : [];
}

/** The layouts worth comparing: for each layer count, the one that moves least to RAM. */
export function layoutsFor(setup: Setup): Layout[] {
  const { input, model, target } = setup;
  if (target.kind === 'cpu') return [wholeLayers(model, 0, [])];
  if (input.settings.gpuLayers !== undefined) return chosenLayouts(setup, input.settings.gpuLayers);
  const layouts: Layout[] = [];
  const budgets = target.cards.map((card) => card.budgetBytes);
  for (const whole of wholeLayouts(setup, budgets)) {
    if (!withinSplitLimit(setup, whole)) continue;
    if (fitsCards(setup, whole)) {
      layouts.push(whole);
      // Fewer layers are slower, but where memory is shared they may need less of it in all.
      if (target.kind === 'discrete') break;
    } else if (placesTensors(input)) {
      const placed = withTensorsInRam(setup, whole);
      if (fitsCards(setup, placed)) layouts.push(placed);
    }
  }
  return input.tuning?.placement === 'attention-first' ? layouts.slice(0, 1) : layouts;
}
