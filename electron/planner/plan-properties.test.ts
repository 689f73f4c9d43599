import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  card,
  computer,
  OLD_ENGINE,
  PATCHED_ENGINE,
  planOf,
  shapeCosts,
  STOCK_ENGINE,
} from '../../e2e/support/planning.ts';
import { GIB, MIB } from '../contract/units.ts';
import { sum } from './numbers.ts';
import { planModel } from './plan.ts';
import type { Plan, PlanInput } from './types.ts';
import { viewPlan } from './view.ts';

const RUNS = { seed: 7, numRuns: 120 };
const SHAPES = [
  'gemma4-e4b',
  'gemma4-e4b-thin',
  'granite-hybrid-thin',
  'llama-1b',
  'llama-8b',
  'llama-thin',
  'qwen3-30b-a3b',
] as const;

const between = (min: number, max: number) => fc.noBias(fc.integer({ min, max }));
const some = <Shape>(fields: { [Key in keyof Shape]: fc.Arbitrary<Shape[Key]> }) =>
  fc.tuple(fc.record(fields), fc.subarray(Object.keys(fields), { maxLength: 3 })).map(([all, keys]) => {
    return Object.fromEntries(Object.entries(all).filter(([key]) => keys.includes(key))) as Partial<Shape>;
  });
const yes = fc.constant(true as const);

const gpus = fc
  .array(fc.tuple(between(0, 12_000), fc.constantFrom('vulkan', 'cuda'), fc.boolean(), fc.boolean()), { maxLength: 3 })
  .map((each) =>
    each.map(([mebibytes, backend, sharesSystemMemory, drivesDisplay], index) =>
      card(mebibytes / 1024, { index, backend, sharesSystemMemory, drivesDisplay }),
    ),
  );

const automatic: fc.Arbitrary<PlanInput> = fc.record({
  costs: fc.constantFrom(...SHAPES.map(shapeCosts)),
  hardware: fc.tuple(between(200, 24_000), gpus).map(([mebibytes, found]) => computer(mebibytes / 1024, found)),
  engine: fc.constantFrom(PATCHED_ENGINE, STOCK_ENGINE, OLD_ENGINE),
  settings: fc.constant({}),
  restrictions: fc.constant({}),
});

const settings = some({
  vramMiB: between(0, 6000),
  ramMiB: between(1, 12_000),
  contextSize: between(1, 50_000),
  gpuLayers: between(0, 60),
  threads: between(1, 32),
  backend: fc.constantFrom('auto', 'cpu', 'vulkan', 'cuda'),
});

const restrictions = some({
  excludedBackends: fc.subarray(['cuda', 'vulkan'] as ('cuda' | 'vulkan')[]),
  cpuOnly: yes,
  singleGpu: yes,
  maxGpuLayers: between(0, 40),
  splitInputLimit: between(1, 40),
  maxContextSize: between(256, 9000),
  maxBatchSize: between(1, 600),
  maxVramBytes: between(0, 4 * GIB),
  maxRamBytes: between(0, 8 * GIB),
  leanestLoad: yes,
  noFlashAttention: yes,
  f16Cache: yes,
  wholeLayers: yes,
  noDrafting: yes,
});

const anything = fc
  .tuple(automatic, fc.record({ settings, restrictions }))
  .map(([input, rest]) => ({ ...input, ...rest }));

function forEveryPlan(inputs: fc.Arbitrary<PlanInput>, check: (plan: Plan, input: PlanInput) => void) {
  const property = fc.property(inputs, (input) => {
    const result = planModel(input);
    fc.pre(result.fits);
    check(result.plan, input);
  });
  fc.assert(property, RUNS);
}

test('an automatic plan fits the memory that is free, and the engine that runs it', () => {
  forEveryPlan(
    automatic,
    ({ load, predicted, splitInputs, sharesSystemMemory, totalLayers, mode }, { hardware, engine, costs }) => {
      const used = hardware.gpus.filter((gpu) => load.devices.some(({ index }) => index === gpu.index));
      expect(predicted.vramBytes).toBeLessThanOrEqual(sum(used.map((gpu) => gpu.freeBytes)));
      expect(predicted.ramBytes).toBeLessThanOrEqual(hardware.ramAvailableBytes);
      expect(load.contextSize).toBeLessThanOrEqual(Math.min(costs.trainedContextSize, 8192));
      expect(splitInputs.needed).toBeLessThanOrEqual(engine.splitInputs.grows ? Infinity : 30);
      expect(load.mmap && sharesSystemMemory).toBe(false);
      expect(load.tensorsInRam.length > 0 && engine !== PATCHED_ENGINE).toBe(false);
      expect(mode === 'full').toBe(load.gpuLayers === totalLayers && load.tensorsInRam.length === 0);
      expect(sum(load.devices.map(({ share }) => share))).toBe(load.gpuLayers);
    },
  );
});

test('ceilings and restrictions hold, whatever else is set', () => {
  forEveryPlan(
    anything,
    ({ load, predicted, splitInputs, engineBackend }, { settings: chosen, restrictions: ruled }) => {
      const atMost = (value: number, ...limits: (number | undefined)[]) =>
        expect(value).toBeLessThanOrEqual(Math.min(...limits.map((limit) => limit ?? Infinity)));
      atMost(predicted.vramBytes, (chosen.vramMiB ?? Infinity) * MIB, ruled.maxVramBytes);
      atMost(predicted.ramBytes, (chosen.ramMiB ?? Infinity) * MIB);
      atMost(predicted.unreclaimableRamBytes, ruled.maxRamBytes);
      atMost(load.gpuLayers, ruled.maxGpuLayers, ruled.cpuOnly && 0);
      atMost(load.devices.length, ruled.singleGpu && 1);
      atMost(splitInputs.needed, ruled.splitInputLimit);
      atMost(load.contextSize, ruled.maxContextSize, chosen.contextSize);
      atMost(load.batchSize, ruled.maxBatchSize, load.contextSize);
      atMost(load.tensorsInRam.length, ruled.wholeLayers && 0);
      expect(ruled.excludedBackends ?? []).not.toContain(engineBackend);
      expect(load.flashAttention).toBe(ruled.noFlashAttention ? 'off' : 'auto');
      expect((ruled.noFlashAttention || ruled.f16Cache) && load.cacheType === 'q8_0').toBeFalsy();
      expect(ruled.noDrafting && load.drafting).toBeFalsy();
      expect(load.threads).toBe(chosen.threads ?? load.threads);
    },
  );
});

test('every plan is explained in whole sentences', () => {
  forEveryPlan(anything, (plan) => {
    const text = viewPlan(plan).reasons.join('\n');
    for (const topic of [/runs on/, /context holds/, /equests run/, /Prompts are read/, /thread/, /file is/])
      expect(text).toMatch(topic);
    expect(text).not.toMatch(/undefined|NaN|Infinity|[^.]$/m);
  });
});

test('a refusal names just the memory that would make the model fit, and can be overruled', () => {
  const property = fc.property(automatic, between(1, 4000), (roomy, ramMiB) => {
    const within = (ceiling: number) => ({
      ...roomy,
      hardware: computer(64, roomy.hardware.gpus),
      settings: { ramMiB: ceiling },
    });
    const result = planModel(within(ramMiB));
    fc.pre(!result.fits);
    const enough = ramMiB + Math.ceil(result.missingBytes / MIB);
    expect([enough - 1, enough].map((ceiling) => planModel(within(ceiling)).fits)).toEqual([false, true]);
    expect(planModel({ ...within(ramMiB), force: true })).toMatchObject({ plan: { forced: true } });
  });
  fc.assert(property, { ...RUNS, numRuns: 30 });
});

test('a GPU never makes a model that runs on the CPU too big', () => {
  const property = fc.property(automatic, (input) => {
    fc.pre(planModel({ ...input, hardware: { ...input.hardware, gpus: [] } }).fits);
    expect(planModel(input).fits).toBe(true);
  });
  fc.assert(property, { ...RUNS, numRuns: 60 });
});

test('slots and states never change a lone user’s plan', () => {
  const features = PATCHED_ENGINE.features.filter((feature) => feature !== 'serving-core');
  // The first slot's checkpoint counts too, so only a model without any has the same RAM to plan with.
  const inputs = anything.map((input): PlanInput => {
    const { costs, hardware, settings: chosen, restrictions: ruled } = input;
    if (!costs.blockKinds.some((block) => block.windowTokens ?? block.stateBytes))
      return { ...input, engine: PATCHED_ENGINE };
    return {
      costs,
      engine: PATCHED_ENGINE,
      hardware: computer(64, hardware.gpus),
      settings: { ...chosen, ramMiB: undefined },
      restrictions: { ...ruled, maxRamBytes: undefined },
    };
  });
  forEveryPlan(inputs, (plan, input) => {
    const { load, engineBackend } = planOf({ ...input, engine: { ...PATCHED_ENGINE, features } });
    expect([{ ...plan.load, slots: 1, adaptsThreads: false, stateBytes: 0 }, plan.engineBackend]).toEqual([
      load,
      engineBackend,
    ]);
  });
});
