import { expect, test } from 'vitest';
import { card, computer, planInput, planOf, shapeCosts, STOCK_ENGINE } from '../../e2e/support/planning.ts';
import { MIB } from '../contract/units.ts';
import { correctCosts, isMeasured } from './corrections.ts';
import type { Plan, PlanInput } from './types.ts';
import { viewPlan } from './view.ts';

const reasonsOf = (plan: Plan) => viewPlan(plan).reasons.join('\n');
const placed = ({ load: { adaptsThreads: _adapts, stateBytes: _bytes, ...load } }: Plan) => load;
const alone = (input: PlanInput) =>
  planOf({
    ...input,
    engine: { ...input.engine, features: input.engine.features.filter((feature) => feature !== 'serving-core') },
  });

test.each([
  ['on the CPU', planInput('llama-8b', computer(32))],
  ['on a full card', planInput('qwen3-30b-a3b', computer(32, [card(8)]))],
  ['loaded anyway', planInput('llama-8b', computer(2), { force: true })],
  ['after a kill', planInput('llama-8b', computer(32), { restrictions: { leanestLoad: true } })],
  ['for embeddings', planInput('llama-1b', computer(32), { costs: { ...shapeCosts('llama-1b'), isEmbedding: true } })],
])('ordinary attention gets four slots for nothing, %s', (_, input) => {
  const plan = planOf(input);
  expect(viewPlan(plan).slots).toBe(4);
  expect(plan.predicted).toEqual(alone(input).predicted);
  expect(reasonsOf(plan)).toContain('Up to 4 requests run at once and share the context.');
});

test('an engine without the serving core gets one slot, and says why', () => {
  const plan = planOf(planInput('llama-1b', computer(32), { engine: STOCK_ENGINE }));
  expect(plan.load.slots).toBe(1);
  expect(reasonsOf(plan)).toContain('one at a time, because only Headroom’s own engine');
});

test('each further slot of Gemma 4 takes a window of 20 MiB on the GPU, and each slot a checkpoint in RAM', () => {
  const input = planInput('gemma4-e4b', computer(32, [card(8)]));
  const [plan, lone] = [planOf(input), alone(input)];
  const maskMiB = 1.5;
  expect(plan.load.slots).toBe(4);
  expect((plan.estimate.vram.contextBytes - lone.estimate.vram.contextBytes) / MIB).toBe(3 * 20);
  expect((plan.predicted.ramBytes - lone.predicted.ramBytes) / MIB).toBe(4 * 20 + maskMiB);
});

test('each slot of a hybrid model takes a recurrent state, and a checkpoint of it', () => {
  const input = planInput('granite-hybrid-thin', computer(32));
  const stateBytes = 36 * 4 * (1536 * 128 + 3 * (1536 + 2 * 128));
  expect(planOf(input).predicted.ramBytes - alone(input).predicted.ramBytes).toBe((3 + 4) * stateBytes);
});

test.each(['vramMiB', 'ramMiB'] as const)('slots go one by one as %s falls, before the placement changes', (limit) => {
  const roomy = planInput('gemma4-e4b', computer(32, limit === 'vramMiB' ? [card(8)] : []));
  const [load, { predicted }] = [placed(planOf(roomy)), planOf(roomy)];
  const startMiB = Math.ceil((limit === 'vramMiB' ? predicted.vramBytes : predicted.ramBytes * 1.02) / MIB);
  const plans = Array.from({ length: 30 }, (_, step) =>
    planOf({ ...roomy, settings: { [limit]: startMiB - 8 * step } }),
  );
  const unchanged = plans.filter((plan) => JSON.stringify({ ...placed(plan), slots: 4 }) === JSON.stringify(load));
  expect([...new Set(unchanged.map((plan) => plan.load.slots))]).toEqual([4, 3, 2, 1]);
  expect(reasonsOf(unchanged.at(-1) as Plan)).toContain('one at a time, because more would take memory');
});

test.each([
  ['after a kill', { restrictions: { leanestLoad: true } }, computer(32)],
  ['when loaded anyway', { force: true }, computer(1)],
  ['when the chosen layers pass the free memory', { settings: { gpuLayers: 43 } }, computer(32, [card(1)])],
] as const)('slots that cost memory are left out %s', (_, rest, hardware) => {
  expect(planOf(planInput('gemma4-e4b', hardware, rest)).load.slots).toBe(1);
});

/** Plans and measures as a load does, with an engine whose slots each take more of the GPU than the formulas know. */
function settle(input: PlanInput, plan: (input: PlanInput) => Plan, unknownMiB: number) {
  const dryRun = ({ estimate: { ram, vram }, load }: Plan) => ({
    ram,
    vram: { ...vram, contextBytes: vram.contextBytes + load.slots * unknownMiB * MIB },
  });
  let { costs } = input;
  let dryRuns = 0;
  for (; dryRuns < 3 && !isMeasured(costs, plan({ ...input, costs })); dryRuns++) {
    const measured = plan({ ...input, costs });
    costs = correctCosts(costs, measured, dryRun(measured));
  }
  const settled = plan({ ...input, costs });
  const unknownBytes = dryRun(settled).vram.contextBytes - settled.estimate.vram.contextBytes;
  return { plan: settled, dryRuns, unknownBytes };
}

test.each([1, 2, 2.8, 3.5, 8])('slots add no dry run and move no weight, with %d GiB free', (freeGiB) => {
  const input = planInput('gemma4-e4b', computer(32, [card(freeGiB)]));
  const [shared, lone] = [settle(input, planOf, 0), settle(input, alone, 0)];
  expect(shared.dryRuns).toBe(lone.dryRuns);
  expect({ ...placed(shared.plan), slots: 1 }).toEqual(placed(lone.plan));
});

test.each([
  [6000, 4],
  [5750, 1],
  [5600, 1],
])('slots that the formulas take to be free are measured: %d MiB get %d', (vramMiB, slots) => {
  const input = planInput('llama-8b', computer(32, [card(12)]), { settings: { vramMiB } });
  const { plan, unknownBytes } = settle(input, planOf, 150);
  expect(placed(plan)).toEqual({ ...placed(settle(input, alone, 150).plan), slots });
  expect(alone(input).predicted.vramBytes + unknownBytes).toBeLessThanOrEqual(vramMiB * MIB);
});
