import { expect, test } from 'vitest';
import { card, computer, integratedGpu, planInput, planOf, STOCK_ENGINE } from '../../e2e/support/planning.ts';
import { GIB, MIB } from '../contract/units.ts';
import { viewPlan } from './view.ts';

test.each([
  ['the CPU', []],
  ['an integrated GPU', [integratedGpu(16)]],
])('states get up to 8% of the peak on %s, and the plan says so', (_, gpus) => {
  const plan = planOf(planInput('llama-8b', computer(32, gpus)));
  expect(plan.load.stateBytes / plan.predicted.ramBytes).toBeGreaterThan(0.079);
  expect(plan.load.stateBytes / plan.predicted.ramBytes).toBeLessThanOrEqual(0.08);
  expect(viewPlan(plan).reasons.join()).toContain('of spare RAM remembers earlier chats');
});

test('beside a card they get a quarter of the spare RAM, and 2 GiB at most', () => {
  const [roomy, small] = [32, 4].map((ramGiB) => planOf(planInput('llama-8b', computer(ramGiB, [card(12)]))));
  expect(roomy.load.stateBytes).toBe(2 * GIB);
  expect(small.load.stateBytes).toBe(Math.floor((3.6 * GIB - small.predicted.ramBytes) / 4 / MIB) * MIB);
});

test('they keep within a ceiling and a restriction, and get nothing where memory is short', () => {
  const input = planInput('llama-8b', computer(32));
  const limitBytes = Math.ceil(planOf(input).predicted.ramBytes / MIB + 100) * MIB;
  for (const limit of [{ settings: { ramMiB: limitBytes / MIB } }, { restrictions: { maxRamBytes: limitBytes } }]) {
    const { load, predicted } = planOf({ ...input, ...limit });
    expect(load.stateBytes).toBeGreaterThan(0);
    expect(predicted.ramBytes + load.stateBytes).toBeLessThan(limitBytes);
  }
  const short = [
    { restrictions: { leanestLoad: true } },
    { hardware: computer(1), force: true },
    { engine: STOCK_ENGINE },
  ];
  expect(short.map((rest) => planOf({ ...input, ...rest }).load.stateBytes)).toEqual([0, 0, 0]);
});

test('threads adapt on the CPU and in a partial plan, unless the user set their count', () => {
  const inputs = [
    {},
    { hardware: computer(32, [card(3)]) },
    { tuning: { threads: 3 } },
    { settings: { threads: 4 } },
    { engine: STOCK_ENGINE },
  ];
  const plans = inputs.map((rest) => planOf(planInput('llama-8b', computer(32), rest)));
  expect(plans.map(({ load }) => load.adaptsThreads)).toEqual([true, true, true, false, false]);
});
