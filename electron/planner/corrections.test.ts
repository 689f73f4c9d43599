import { expect, test } from 'vitest';
import { card, computer, planInput, planOf, softwareGpu } from '../../e2e/support/planning.ts';
import { MIB } from '../contract/units.ts';
import { totalBytes } from './buffers.ts';
import { correctCosts, isMeasured } from './corrections.ts';
import { modelCostsSchema } from './model-costs.ts';
import type { Plan } from './types.ts';

const withinCeiling = planInput('llama-8b', computer(32, [softwareGpu()]), {
  settings: { backend: 'vulkan', vramMiB: 3000 },
});

function dryRun({ estimate: { ram, vram } }: Plan, context: number, compute: number) {
  return {
    ram,
    vram: { ...vram, contextBytes: vram.contextBytes * context, computeBytes: vram.computeBytes * compute },
  };
}

test.each([
  [1, 1],
  [2, 3],
  [0.25, 0.5],
])(
  'with a cache %d and buffers %d times the estimate, three rounds end just inside the ceiling',
  (context, compute) => {
    let { costs } = withinCeiling;
    let plan = planOf(withinCeiling);
    for (let round = 0; round < 3 && !isMeasured(costs, plan); round++) {
      costs = correctCosts(costs, plan, dryRun(plan, context, compute));
      plan = planOf({ ...withinCeiling, costs });
    }
    const realMiB = totalBytes(dryRun(plan, context, compute).vram) / MIB;
    expect(realMiB).toBeLessThanOrEqual(3000);
    expect(realMiB).toBeGreaterThan(2850);
    expect(modelCostsSchema.parse(JSON.parse(JSON.stringify(costs)))).toEqual(costs);
  },
);

test('the stock engine, which counts its buffers as context, corrects the total alike', () => {
  const input = planInput('llama-1b', computer(32, [card(8)]));
  const plan = planOf(input);
  const { ram, vram } = dryRun(plan, 1, 2);
  const merged = { ...vram, contextBytes: vram.contextBytes + vram.computeBytes, computeBytes: 0 };
  const [apart, together] = [vram, merged].map((use) =>
    planOf({ ...input, costs: correctCosts(input.costs, plan, { ram, vram: use }) }),
  );
  expect(together?.predicted).toEqual(apart?.predicted);
  expect(together?.predicted.vramBytes).toBeCloseTo(plan.predicted.vramBytes + plan.estimate.vram.computeBytes, -1);
});
