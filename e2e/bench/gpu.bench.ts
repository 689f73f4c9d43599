// Headroom on a real GPU held small, through Vulkan. Usage: gpu [ROUNDS] [fit|full|sizes|modes|recovery ...]
import { MIB } from '../../electron/contract/units.ts';
import type { Timing } from '../../electron/planner/tune.ts';
import type { Plan } from '../../electron/planner/types.ts';
import { viewPlan } from '../../electron/planner/view.ts';
import { runCli, startCli } from '../support/cli.ts';
import { type Shape, shapeModel } from '../support/shapes.ts';
import { geometricMean, medianOfRounds, predictionError, printHeading, printRow, times } from './support/figures.ts';
import { hardware, loadHeadroom, runtime, sameFlags } from './support/headroom.ts';
import { llamaCpp } from './support/llama-cpp.ts';
import { compareOnOneDevice } from './support/one-device.ts';
import { holdCard, type SmallCard } from './support/small-card.ts';

const CONTEXT_SIZE = 8192;
const WORKLOAD = { promptTokens: 2048, tokens: 64 };
const DEFAULT_FIT_MARGIN_MIB = 1024;
const ROOMY_MIB = 12 * 1024;
const ROWS: [Shape, freeGiB: number][] = [
  ['gemma4-e4b', 3.5],
  ['llama-8b', 3.5],
  ['qwen3-30b-a3b', 8],
];

interface Measured extends Timing {
  plan: Plan;
  vramBytes: number;
  ramBytes: number;
}

async function measure(card: SmallCard, path: string, workload = WORKLOAD): Promise<Measured> {
  const freeBefore = await card.freeBytes();
  await using headroom = await loadHeadroom(path, { backend: 'vulkan', contextSize: CONTEXT_SIZE });
  const timing = await headroom.time(workload);
  const vramBytes = freeBefore - (await card.freeBytes());
  return { ...timing, plan: headroom.plan, vramBytes, ramBytes: headroom.peakResidentBytes() };
}

const describe = (plan: Plan): string =>
  `${viewPlan(plan).label}; ${plan.load.cacheType}, batch ${plan.load.batchSize}`;
const pair = (generated: number, prompt: number): string => `${generated.toFixed(1)} / ${prompt.toFixed(0)}`;

/** What the plan leaves free in the terms of `--fit`, which counts the engine's buffers and not the driver's. */
const equalMarginMiB = ({ freeVramBytes, engineVramBytes }: Plan): number =>
  Math.round((freeVramBytes - engineVramBytes) / MIB);

async function againstFit(card: SmallCard, rounds: number): Promise<void> {
  const peer = await llamaCpp(runtime.engine, 'vulkan');
  const ratios: { toDefault: number; prompt: number }[] = [];
  printHeading(
    'Generated / prompt tokens a second',
    'Plan',
    'Margin, MiB',
    'Headroom',
    '--fit, equal',
    '--fit, default',
    'Generation (target 1.0×)',
  );
  for (const [shape, freeGiB] of ROWS) {
    const path = await shapeModel(shape);
    await card.leaveFree(freeGiB * 1024);
    let planned = '';
    const placements = new Map<number, string[]>();
    const row = await medianOfRounds(rounds, async () => {
      const ours = await measure(card, path);
      planned = describe(ours.plan);
      // With everything on the GPU Headroom needs one thread, but --fit may have work for all.
      const threads = ours.plan.mode === 'full' ? hardware.usableCores : ours.plan.load.threads;
      const flags = sameFlags(path, { ...ours.plan, load: { ...ours.plan.load, threads } });
      async function fitted(marginMiB: number): Promise<Timing> {
        const fitFlags = [...flags, '-c', String(CONTEXT_SIZE), '-fitt', String(marginMiB)];
        const placement = placements.get(marginMiB) ?? (await peer.fit(fitFlags));
        placements.set(marginMiB, placement);
        return peer.time([...flags, ...placement], WORKLOAD);
      }
      const margin = equalMarginMiB(ours.plan);
      const [equal, usual] = [await fitted(margin), await fitted(DEFAULT_FIT_MARGIN_MIB)];
      return {
        margin,
        ours: ours.tokensPerSecond,
        oursPrompt: ours.promptTokensPerSecond,
        equal: equal.tokensPerSecond,
        equalPrompt: equal.promptTokensPerSecond,
        usual: usual.tokensPerSecond,
        usualPrompt: usual.promptTokensPerSecond,
      };
    });
    ratios.push({ toDefault: row.ours / row.usual, prompt: row.oursPrompt / row.equalPrompt });
    const speeds = [pair(row.ours, row.oursPrompt), pair(row.equal, row.equalPrompt), pair(row.usual, row.usualPrompt)];
    printRow(`${shape}, ${freeGiB} GiB`, planned, String(row.margin), ...speeds, times(row.ours / row.equal));
  }
  printHeading('Geometric mean', 'Ratio', 'Target');
  printRow('Generation against the default margin', times(geometricMean(ratios.map((row) => row.toDefault))), '1.7×');
  printRow('Prompts against an equal margin', times(geometricMean(ratios.map((row) => row.prompt))), '1.5×');
}

async function allOnGpu(card: SmallCard, rounds: number): Promise<void> {
  await card.leaveFree(ROOMY_MIB);
  await compareOnOneDevice(['gemma4-e4b', 'llama-8b'], 'vulkan', { ...WORKLOAD, tokens: 256 }, rounds);
}

async function acrossSizes(card: SmallCard): Promise<void> {
  printHeading(
    'Free VRAM',
    'Plan',
    'Generated / prompt',
    'Expected',
    'VRAM, predicted / measured',
    'RAM, predicted / measured',
  );
  for (const [shape] of ROWS) {
    for (const freeGiB of [1, 2, 4, 6, 12]) {
      await card.leaveFree(freeGiB * 1024);
      const { plan, vramBytes, ramBytes, ...timing } = await measure(card, await shapeModel(shape), {
        ...WORKLOAD,
        tokens: 32,
      });
      const errors = [
        predictionError(plan.predicted.vramBytes, vramBytes),
        predictionError(plan.predicted.ramBytes, ramBytes),
      ];
      const speeds = [pair(timing.tokensPerSecond, timing.promptTokensPerSecond), plan.expectedTokensPerSecond ?? 0];
      printRow(`${shape}, ${freeGiB} GiB`, describe(plan), ...speeds, ...errors);
    }
  }
}

const ask = async (...flags: string[]): Promise<string[]> => [
  'ask',
  await shapeModel('gemma4-e4b'),
  'Hello',
  '--max-tokens',
  '32',
  '--json',
  ...flags,
];

async function threeModes(card: SmallCard): Promise<void> {
  await card.leaveFree(ROOMY_MIB);
  printHeading('headroom ask --vram', 'Plan', 'Ends with');
  for (const ceiling of ['8192', '2048', '64']) {
    const { ofType, json } = await runCli(await ask('--vram', ceiling));
    printRow(ceiling, ofType('plan').at(-1)?.label, JSON.stringify(json));
  }
}

async function recovery(card: SmallCard): Promise<void> {
  await card.leaveFree(ROOMY_MIB);
  await using asking = startCli(await ask());
  await asking.waitFor('plan');
  await card.leaveFree(1024);
  const { events } = await asking.finished;
  printHeading('Memory taken between plan and load', 'Detail');
  for (const event of events.filter(({ type }) => type !== 'text')) {
    printRow(event.type, event.label ?? event.cause ?? JSON.stringify(event));
  }
}

const PARTS = { fit: againstFit, full: allOnGpu, sizes: acrossSizes, modes: threeModes, recovery };

const gpu = hardware.gpus.find(({ isSoftware, sharesSystemMemory }) => !isSoftware && !sharesSystemMemory);
if (gpu?.name.includes('NVIDIA')) {
  const [rounds = 3, ...chosen] = process.argv.slice(2);
  console.log(`${gpu.name}, driver ${gpu.driver}; ${hardware.cpuName}, ${hardware.usableCores} cores`);
  await using card = holdCard();
  for (const [name, part] of Object.entries(PARTS)) {
    if (chosen.length === 0 || chosen.includes(name)) await part(card, Number(rounds));
  }
} else {
  console.log('Skipped: this benchmark needs an NVIDIA card with 12 GiB free, and Python with CuPy.');
}
