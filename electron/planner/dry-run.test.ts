import { expect, test } from 'vitest';
import { onCpu, startModelProcess } from '../../e2e/support/model-process.ts';
import { computer, planInput, planOf } from '../../e2e/support/planning.ts';
import { shapeModel } from '../../e2e/support/shapes.ts';
import { correctCosts, isMeasured } from './corrections.ts';
import { withoutStateBytes } from './states.ts';

test.for(['llama-thin', 'gemma4-e4b-thin', 'granite-hybrid-thin'] as const)(
  'the engine’s cache for four slots of %s is as planned, so one dry run is enough',
  async (shape, { skip }) => {
    await using model = await startModelProcess();
    skip(!model.opened.features.includes('serving-core'), 'This engine has one slot.');
    const input = planInput(shape, computer(32));
    const plan = planOf(input);

    const measured = await model.calls.measure(await onCpu(await shapeModel(shape), plan.load));

    expect(plan.load.slots).toBe(4);
    expect(measured.ram.contextBytes).toBe(plan.estimate.ram.contextBytes);
    const costs = correctCosts(input.costs, plan, measured);
    expect(withoutStateBytes(planOf({ ...input, costs }).load)).toEqual(withoutStateBytes(plan.load));
    expect(isMeasured(costs, plan)).toBe(true);
  },
);
