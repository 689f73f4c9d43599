import { expect, it } from 'vitest';
import { hybridModel, slidingWindowModel } from '../../../e2e/support/forgetful-models.ts';
import { onCpu } from '../../../e2e/support/model-process.ts';
import { root } from '../../../scripts/lib/paths.js';
import { findBinaries } from '../../binaries.ts';
import { stockFolder } from '../../locate.ts';
import { openAddon } from '../engine.ts';
import { loadModel } from './model.ts';
import { Sampler } from './sampler.ts';

const binaries = findBinaries(stockFolder(root), 'cpu') ?? findBinaries(stockFolder(root), 'metal');
const addon = openAddon(binaries);
addon.loadBackends(binaries);
await addon.init();
// Keeps the loader's lines out of the test's output.
addon.setLoggerLogLevelOverride(0);

const words = (count, step) => Array.from({ length: count }, (_, index) => 300 + ((index * step) % 199));

it.for([
  ['sliding-window', slidingWindowModel, true],
  ['recurrent', hybridModel, false],
])(
  'reads only the end of a chat again on a %s model, and predicts as if it had read all',
  async ([, write, canUndo]) => {
    const model = await loadModel(addon, await onCpu(await write(), { batchSize: 64 }), () => {});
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
