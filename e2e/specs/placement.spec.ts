import { expect, test } from '@playwright/test';
import { runCli, tempFolder } from '../support/cli.ts';
import { knownTextModel } from '../support/known-text.ts';
import { need } from '../support/need.ts';
import { realChatModel } from '../support/real-models.ts';
import { shapeModel } from '../support/shapes.ts';
import { ON_VULKAN, softwareVulkan } from '../support/vulkan.ts';

// The first use of each kind of weight compiles shaders, which takes minutes on a busy computer.
test.describe.configure({ timeout: 600_000 });

let options;
test.beforeAll(async () => {
  options = { env: await need(test, softwareVulkan()), home: tempFolder() };
});

/** The answer and its plan. A crash would hide a bad plan behind a cure. */
async function ask(model, question, flags) {
  const result = await runCli(
    ['ask', model, question, '--temperature', '0', ...ON_VULKAN, ...flags, '--json'],
    options,
  );
  expect(result.json, result.stderr).toMatchObject({ type: 'done' });
  expect(result.ofType('crash')).toEqual([]);
  return { ...result, plan: result.ofType('plan').at(-1) };
}

test('three VRAM ceilings give the three modes, each within its ceiling and with the same answer', async () => {
  const text = 'Nile, Amazon and Danube.';
  const model = await knownTextModel(text, { weightMiB: 128 });
  for (const [mode, vram] of Object.entries({ full: 2048, partial: 110, cpu: 1 })) {
    const answer = await ask(model, 'Rivers?', ['--vram', String(vram), '--context', '256']);
    expect(answer).toMatchObject({ text, plan: { mode } });
    expect(answer.plan.predicted.vramMiB).toBeLessThanOrEqual(vram);
  }
});

for (const gpuLayers of [17, 19, 20]) {
  test(`the thin Gemma 4 answers with ${gpuLayers} layers on the GPU`, async () => {
    const flags = ['--gpu-layers', String(gpuLayers), '--max-tokens', '4', '--context', '256'];
    const { plan, json } = await ask(await shapeModel('gemma4-e4b-thin'), 'Hi', flags);
    expect(plan).toMatchObject({ mode: 'partial', backend: 'vulkan', gpuLayers });
    expect(json.tokens).toBe(4);
  });
}

test('greedy text from a real model is the same on the CPU, split, and on the GPU', async () => {
  const model = await need(test, realChatModel());
  for (const [mode, layers] of Object.entries({ cpu: 0, partial: 15, full: 31 })) {
    const flags = ['--gpu-layers', String(layers), '--max-tokens', '7', '--context', '256'];
    expect(await ask(model, 'What is the capital of France?', flags)).toMatchObject({
      text: 'The capital of France is Paris.',
      plan: { mode },
    });
  }
});
