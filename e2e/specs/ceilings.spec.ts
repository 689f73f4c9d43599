import { expect, test } from '@playwright/test';
import { runCli, tempFolder } from '../support/cli.ts';
import { knownTextModel } from '../support/known-text.ts';
import { need } from '../support/need.ts';
import { realChatModel } from '../support/real-models.ts';
import { ON_VULKAN, softwareVulkan } from '../support/vulkan.ts';

const home = tempFolder();

test('under a RAM ceiling the context shrinks, and the real peak stays below the ceiling', async () => {
  const model = await need(test, realChatModel());
  const usual = await runCli(['plan', model, '--backend', 'cpu', '--json'], { home });
  const ceiling = usual.json.predicted.ramMiB - 150;
  const flags = ['--backend', 'cpu', '--ram', String(ceiling), '--threads', '1', '--max-tokens', '4', '--json'];

  const { ofType, json } = await runCli(['ask', model, 'Count on: one, two. '.repeat(90), ...flags], { home });

  expect(ofType('crash')).toEqual([]);
  expect(ofType('plan')[0].contextSize).toBeLessThan(usual.json.contextSize);
  expect(json.promptTokens).toBeGreaterThan(ofType('plan')[0].batchSize);
  expect(json.peakRssMiB).toBeLessThanOrEqual(ceiling);
});

test('with just too little GPU memory, feed-forward weights stay in RAM and the answer is the same', async () => {
  const options = { home, env: await need(test, softwareVulkan()) };
  const text = 'Attention stays on the GPU.';
  const model = await knownTextModel(text, { weightMiB: 128 });
  const flags = [...ON_VULKAN, '--context', '128', '--json'];
  const full = await runCli(['plan', model, ...flags], options);
  const ceiling = String(full.json.predicted.vramMiB - 8);

  const answer = await runCli(['ask', model, 'Where?', '--vram', ceiling, ...flags], options);

  expect(answer.ofType('plan')).toMatchObject([{ mode: 'partial', label: expect.stringContaining('% on the GPU') }]);
  expect(answer.text).toBe(text);
});
