import { expect, test } from 'vitest';
import { card, computer, planInput, planOf, shapeCosts, shapeHeader } from '../../e2e/support/planning.ts';
import { GIB, MIB } from '../contract/units.ts';
import { costsFromFileSize, costsFromHeader, modelCostsSchema } from './costs.ts';
import { blocksOf } from './model-costs.ts';
import { planModel } from './plan.ts';
import { viewPlan } from './view.ts';

const ATTENTION = ['attn_q', 'attn_output'];
const USUAL = {
  context_length: 32768,
  embedding_length: 4096,
  'attention.head_count': 32,
  'attention.head_count_kv': 8,
};

function costsOf(architecture: string, settings: object, blocks: string[][]) {
  const all = Object.entries({ ...USUAL, block_count: blocks.length, ...settings });
  const names = ['token_embd', ...blocks.flatMap((block, index) => block.map((name) => `blk.${index}.${name}`))];
  return costsFromHeader({
    metadata: {
      'general.architecture': architecture,
      ...Object.fromEntries(all.map(([key, value]) => [`${architecture}.${key}`, value])),
    },
    tensors: names.map((name) => ({ name: `${name}.weight`, dims: [4096, 1000], type: 0, bytes: MIB })),
  });
}

const cpuEstimate = (costs: ReturnType<typeof costsOf>) =>
  planOf(planInput('llama-thin', computer(64), { costs })).estimate.ram;

test('Llama 3 8B takes 1 GiB of cache at 8192 tokens', () => {
  expect(cpuEstimate(shapeCosts('llama-8b')).contextBytes).toBe(GIB);
});

test('Gemma 4 caches only a window in most blocks, and nothing in those that share', () => {
  // Four blocks of 8192 tokens and twenty of four windows and a batch.
  expect(cpuEstimate(shapeCosts('gemma4-e4b')).contextBytes).toBe((128 + 100) * MIB);
  expect(
    blocksOf(shapeCosts('gemma4-e4b'))
      .slice(40)
      .map((block) => block.cacheOwner),
  ).toEqual([22, 23]);
});

test('a tied output layer is a second copy of the token embeddings', () => {
  const fileBytes = shapeHeader('gemma4-e4b').tensors.reduce((total, tensor) => total + tensor.bytes, 0);
  expect(cpuEstimate(shapeCosts('gemma4-e4b')).modelBytes).toBe(fileBytes + 360 * MIB);
  expect(shapeCosts('llama-8b').tiedBytes).toBe(0);
});

test('a window counts only where the engine applies it', () => {
  const windows = (architecture: string) =>
    blocksOf(costsOf(architecture, { 'attention.sliding_window': 128 }, [ATTENTION, ATTENTION])).map(
      (block) => block.windowTokens,
    );
  expect(windows('gpt-oss')).toEqual([128, undefined]);
  expect(windows('llama')).toEqual([undefined, undefined]);
});

test('latent attention caches keys alone', () => {
  const settings = {
    'attention.head_count_kv': 1,
    'attention.key_length': 576,
    'attention.value_length': 512,
    'attention.key_length_mla': 192,
  };
  expect(blocksOf(costsOf('deepseek2', settings, [ATTENTION]))[0]?.cacheValuesPerToken).toBe(576);
});

test('a hybrid model has a state in its recurrent blocks and a cache in the others', () => {
  const settings = {
    'attention.head_count_kv': [0, 4],
    'ssm.inner_size': 1024,
    'ssm.state_size': 16,
    'ssm.conv_kernel': 4,
  };
  const [recurrent, attending] = blocksOf(costsOf('jamba', settings, [['ssm_in'], ATTENTION]));
  expect(recurrent).toMatchObject({ cacheValuesPerToken: 0, stateBytes: 4 * (3 * 1024 + 16 * 1024) });
  expect(attending?.cacheValuesPerToken).toBe(4 * 256);
});

test('blocks that only predict further tokens cost nothing', () => {
  const [, last] = blocksOf(costsOf('glm4moe', { nextn_predict_layers: 1 }, [ATTENTION, ATTENTION]));
  expect(last).toMatchObject({ fixedBytes: 0, cacheValuesPerToken: 0 });
});

test('an embedding model has no cache and reads its whole context in one batch', () => {
  const costs = costsOf('bert', { 'attention.causal': false, context_length: 1024 }, [ATTENTION]);
  const plan = planOf(planInput('llama-thin', computer(8, [card(4)]), { costs }));
  expect(plan.load).toMatchObject({ contextSize: 1024, batchSize: 1024, drafting: false });
  expect(plan.estimate.vram.contextBytes).toBe(0);
});

test('heads that 8-bit blocks do not divide keep a 16-bit cache', () => {
  expect(costsOf('phi2', { 'attention.key_length': 80 }, [ATTENTION]).allowsQuantizedCache).toBe(false);
});

test.each([0, -1, 2 ** 32 - 1, Number.NaN, 'many', [1, 2], { skippedLength: 9 }])(
  'a header full of %j still gives costs and a result',
  (value) => {
    const keys = [
      ...Object.keys(USUAL),
      'block_count',
      'expert_count',
      'expert_used_count',
      'attention.shared_kv_layers',
    ];
    const costs = costsOf('llama', Object.fromEntries(keys.map((key) => [key, value])), [ATTENTION]);
    expect(modelCostsSchema.parse(costs)).toEqual(costs);
    const result = planModel(planInput('llama-thin', computer(8, [card(4)]), { costs }));
    expect(result.fits ? result.plan.predicted.ramBytes : result.missingBytes).toSatisfy(Number.isFinite);
  },
);

test('costs from a file size come near those from its header, and say that they are estimated', () => {
  const real = planOf(planInput('llama-8b', computer(32)));
  const guessed = planOf(
    planInput('llama-8b', computer(32), { costs: costsFromFileSize(real.estimate.ram.modelBytes) }),
  );
  expect(guessed.predicted.ramBytes / real.predicted.ramBytes).toBeCloseTo(1, 1);
  expect(viewPlan(guessed).reasons.join()).toContain('estimated');
});
