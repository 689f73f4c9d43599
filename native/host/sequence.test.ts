import { expect, it } from 'vitest';
import { cachedGguf, typed } from '../../e2e/support/gguf.ts';
import { ON_CPU } from '../../e2e/support/model-process.ts';
import { shapeGguf, shapeModel } from '../../e2e/support/shapes.ts';
import { root } from '../../scripts/lib/paths.js';
import { ensureEngine } from '../build/ensure.ts';
import { openEngine } from './engine.ts';
import { loadModel } from './stock/model.ts';
import { Sampler } from './stock/sampler.ts';

const { addon } = await openEngine((await ensureEngine({ root, env: process.env })).folder, 'cpu');
// Keeps the loader's lines out of the test's output.
addon.setLoggerLogLevelOverride(0);

const words = (count, step) => Array.from({ length: count }, (_, index) => 300 + ((index * step) % 199));

/** The thin Llama as an LFM2, in which the first layer is recurrent. */
function hybridModel() {
  const { metadata, tensors } = shapeGguf('llama-thin');
  const extra = (name, ...dims) => ({
    name: `${name}.weight`,
    dims,
    type: 'f32',
    data: (bytes) => [Float32Array.from({ length: bytes / 4 }, (_, index) => (dims[1] ? Math.sin(index ** 2) / 8 : 1))],
  });
  return cachedGguf('hybrid-thin', {
    metadata: {
      ...Object.fromEntries(Object.entries(metadata).map(([key, value]) => [key.replace(/^llama\./, 'lfm2.'), value])),
      'general.architecture': 'lfm2',
      'lfm2.attention.head_count_kv': typed('i32', [0, 2, 2, 2]),
      'lfm2.shortconv.l_cache': 3,
    },
    tensors: [
      ...tensors.filter(({ name }) => !/^(blk\.0\.attn_(q|k|v|output)|output_norm)\./.test(name)),
      extra('token_embd_norm', 256),
      extra('blk.0.shortconv.conv', 3, 256),
      extra('blk.0.shortconv.in_proj', 256, 768),
      extra('blk.0.shortconv.out_proj', 256, 256),
      ...[1, 2, 3].flatMap((layer) => [extra(`blk.${layer}.attn_q_norm`, 64), extra(`blk.${layer}.attn_k_norm`, 64)]),
    ],
  });
}

it.for([
  ['sliding-window', () => shapeModel('gemma4-e4b-thin', { 'gemma4.attention.sliding_window': 64 }), true],
  ['recurrent', hybridModel, false],
])(
  'reads only the end of a chat again on a %s model, and predicts as if it had read all',
  async ([, write, canUndo]) => {
    const model = await loadModel(addon, { ...ON_CPU, modelPath: await write(), batchSize: 64 }, () => {});
    const { sequence } = model;
    const predict = async (prompt) => {
      using sampler = new Sampler(model, { temperature: 1, topK: 0, topP: 1, minP: 0, repeatPenalty: 1 });
      return new Map(await sampler.rank(await sequence.read(prompt)));
    };
    expect(sequence.canUndo).toBe(canUndo);

    const first = words(150, 7);
    await sequence.read(first);
    for (const step of [2, 3, 4, 5, 6]) await sequence.append(words(64, step), 1);
    // The long answer comes back rewritten, as it does without its reasoning.
    const second = [...first, ...words(10, 11)];
    expect(await sequence.reuse(second)).toBe(first.length - 8);
    const reused = await predict(second);

    sequence.clear();
    const fresh = await predict(second);
    sequence.clear();
    const forgetful = await predict(second.slice(-18));
    const distance = (other) =>
      fresh.entries().reduce((sum, [token, chance]) => sum + Math.abs(chance - other.get(token)), 0);
    expect(distance(reused)).toBeLessThan(distance(forgetful) / 5);
  },
);
