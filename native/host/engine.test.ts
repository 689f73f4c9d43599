import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { tempFolder } from '../../e2e/support/cli.ts';
import { knownTextModel } from '../../e2e/support/known-text.ts';
import { onCpu, question, startModelProcess } from '../../e2e/support/model-process.ts';
import { need } from '../../e2e/support/need.ts';
import { shapeModel } from '../../e2e/support/shapes.ts';
import { softwareVulkan } from '../../e2e/support/vulkan.ts';
import { root } from '../../scripts/lib/paths.js';
import { buildName, findBinaries } from '../binaries.ts';
import { ensureEngine } from '../build/ensure.ts';
import { stockFolder } from '../locate.ts';

const engine = await ensureEngine({ root, env: process.env });
const total = (use) => use.modelBytes + use.contextBytes + use.computeBytes;

describe('the stock engine', () => {
  it('says that it is stock, measures and answers', async () => {
    await using host = await startModelProcess({ engineFolder: stockFolder(root) });
    const modelPath = await knownTextModel('Still here.');
    const measured = await host.calls.measure(await onCpu(modelPath));
    const { memory } = await host.load(modelPath, { drafting: true });

    expect(host.opened).toMatchObject({ patched: false, features: ['lazy-tensors', 'drafting'] });
    expect(total(measured.ram) / total(memory.ram)).toBeCloseTo(1);
    expect((await host.ask({ prompt: question('Hello') })).text).toBe('Still here.');
  });
});

describe.runIf(engine.kind === 'patched')('the patched engine (needs a C++ compiler and git)', () => {
  it.runIf(process.platform === 'linux')(
    'works from any folder, and notices a stock library in its place',
    async () => {
      const engineFolder = join(tempFolder(), 'an engine é');
      const binaries = join(engineFolder, 'bins', buildName('cpu'));
      cpSync(findBinaries(engine.folder, 'cpu'), binaries, { recursive: true });
      await using moved = await startModelProcess({ engineFolder });
      expect(moved.opened.patched).toBe(true);
      await moved.kill();

      cpSync(join(findBinaries(stockFolder(root), 'cpu'), 'libggml-base.so'), join(binaries, 'libggml-base.so'));
      await using mixed = await startModelProcess({ engineFolder });
      expect(mixed.opened.patched).toBe(false);
    },
  );

  it('reserves logits only for the tokens that need them', async () => {
    const options = await onCpu(await knownTextModel(Array.from({ length: 9000 }, (_, n) => `v${n}.`).join(' ')));
    await using patched = await startModelProcess();
    await using stock = await startModelProcess({ engineFolder: stockFolder(root) });
    const saved = total((await stock.calls.measure(options)).ram) - total((await patched.calls.measure(options)).ram);
    expect(saved).toBeGreaterThan(0.5 * 9000 * 4 * options.batchSize);
  });

  it('describes the software GPU, keeps experts in RAM, and measures what a load takes', async (context) => {
    await using host = await startModelProcess({ backend: 'vulkan', env: await need(context, softwareVulkan()) });
    expect(host.opened.gpus).toMatchObject([
      { index: 0, isSoftware: true, driver: expect.stringMatching(/^\d+\.\d+/) },
    ]);

    const onGpu = {
      ...(await onCpu(await shapeModel('qwen3-moe-thin'))),
      mmap: false,
      gpuLayers: 99,
      devices: [{ index: 0, share: 1 }],
    };
    const placed = { ...onGpu, tensorsInRam: ['_exps'] };
    const measured = await host.calls.measure(placed);
    const { memory } = await host.calls.load(placed);
    expect(measured.vram.modelBytes).toBeLessThan((await host.calls.measure(onGpu)).vram.modelBytes / 10);
    expect(total(measured.vram) / total(memory.vram)).toBeCloseTo(1);
    expect(total(measured.ram) / total(memory.ram)).toBeCloseTo(1);
    expect(total((await host.calls.measure({ ...onGpu, gpuLayers: 0, devices: [] })).vram)).toBe(0);
  });

  it('times a model and the memory', async () => {
    await using host = await startModelProcess();
    await host.load(await shapeModel('llama-thin'));
    const speed = await host.calls.time(0, { promptTokens: 40, tokens: 8 });
    expect(Math.min(speed.tokensPerSecond, speed.promptTokensPerSecond)).toBeGreaterThan(0);
    expect(await host.calls.measureBandwidth()).toEqual({ ram: expect.toSatisfy((bytes) => bytes > 0), vram: null });
  });
});
