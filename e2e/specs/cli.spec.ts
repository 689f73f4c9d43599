import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { brokenVulkanDriver } from '../support/broken-driver.ts';
import { runCli, startCli, tempFolder } from '../support/cli.ts';
import { knownTextModel, numberedWords } from '../support/known-text.ts';
import { need } from '../support/need.ts';
import { shapeModel } from '../support/shapes.ts';

const RIVERS = 'Nile, Amazon, Danube.';
const ask = (model, ...flags) => ['ask', model, 'Name three rivers.', '--threads', '1', ...flags];
const slowModel = () => knownTextModel(numberedWords(400), { weightMiB: 512 });

function isRunning(pid) {
  try {
    return (
      process.kill(pid, 0) &&
      (process.platform !== 'linux' || !/^State:\s+Z/m.test(readFileSync(`/proc/${pid}/status`, 'utf8')))
    );
  } catch {
    return false;
  }
}

test('ask prints the plan, the process, the exact answer and its figures', async () => {
  const { events, text, exitCode, json } = await runCli(ask(await knownTextModel(RIVERS), '--json'));

  expect([...new Set(events.map(({ type }) => type))]).toEqual(['plan', 'started', 'text', 'done']);
  expect([text, exitCode, json.tokens]).toEqual([RIVERS, 0, 3]);
  for (const figure of ['tokensPerSecond', 'promptTokensPerSecond', 'peakRssMiB'])
    expect(json[figure]).toBeGreaterThan(0);
});

test('for people, standard output holds the answer alone, without reasoning or terminal codes', async () => {
  const model = await knownTextModel('Nile \u001B[2Jand Amazon.', { reasoning: 'Which ones?' });

  expect((await runCli(ask(model))).stdout).toBe('Nile [2Jand Amazon.\n');
});

test('ask keeps to --max-tokens, for a relative path with spaces, accents and no extension', async () => {
  const cwd = tempFolder();
  copyFileSync(await knownTextModel(RIVERS), join(cwd, 'Mon MODÈLE préféré'));

  const { text, json } = await runCli(ask('Mon MODÈLE préféré', '--json', '--max-tokens', '2'), { cwd });

  expect([text, json.tokens]).toEqual(['Nile, Amazon,', 2]);
});

test('plan gives its choices with reasons, and no more context than the model was trained for', async () => {
  const { json } = await runCli(['plan', await shapeModel('llama-thin'), '--json', '--backend', 'cpu']);

  expect(json).toMatchObject({
    mode: 'cpu',
    backend: 'cpu',
    gpuLayers: 0,
    contextSize: 4096,
    predicted: { vramMiB: 0 },
  });
  expect(json.reasons.join(' ')).toContain('CPU');
});

test('a model past the memory ceiling is refused with what is missing, and --force loads it', async () => {
  const model = await knownTextModel(RIVERS);

  const refused = await runCli(ask(model, '--json', '--ram', '20'));
  const forced = await runCli(ask(model, '--json', '--ram', '20', '--force'));

  expect(refused.exitCode).toBe(1);
  expect(refused.events).toEqual([
    { type: 'error', cause: 'model-too-big', message: expect.stringMatching(/\d+ MB.*--force/) },
  ]);
  expect(forced.text).toBe(RIVERS);
});

test('a cut file ends with its cause and starts no process', async () => {
  const path = join(tempFolder(), 'cut.gguf');
  writeFileSync(path, readFileSync(await knownTextModel(RIVERS)).subarray(0, 100_000));

  const { events, exitCode } = await runCli(ask(path, '--json'));

  expect(events).toMatchObject([{ type: 'error', cause: 'model-corrupt' }]);
  expect(exitCode).toBe(1);
});

test('a wrong call exits with 2', async () => {
  const wrongCalls = [
    [],
    ['ask', 'model.gguf'],
    ['ask', 'model.gguf', ' '],
    ask('model.gguf', '--max-tokens', 'many'),
    ask('model.gguf', '--gpu-layers', '-1'),
    ask('model.gguf', '--backend', 'opencl'),
    ['plan', 'model.gguf', '--vram', ''],
    ['chat'],
  ];
  for (const args of wrongCalls) expect((await runCli(args)).exitCode, args.join(' ')).toBe(2);
});

for (const signal of ['SIGINT', 'SIGKILL']) {
  test(`the model process does not outlive a command ended by ${signal}`, async () => {
    await using run = startCli(ask(await slowModel(), '--json'));
    const { pid } = await run.waitFor('started');
    await run.waitFor('text');

    const { ofType } = await run.stop(signal);

    expect(ofType('crash')).toEqual([]);
    await expect.poll(() => isRunning(pid)).toBe(false);
  });
}

test('commands that start together on a new data folder all answer', async () => {
  const [model, home] = [await knownTextModel(RIVERS), tempFolder()];

  const runs = await Promise.all([1, 2, 3].map(() => runCli(ask(model, '--json'), { home })));

  expect(runs.map(({ text, ofType }) => [text, ofType('crash').length])).toEqual(runs.map(() => [RIVERS, 0]));
});

for (const fault of ['crashes', 'hangs']) {
  test(`a driver that ${fault} in the probe means the CPU, and the user is told`, async () => {
    const env = { ...(await need(test, brokenVulkanDriver(fault))), HEADROOM_HANG_SECONDS: '1' };

    const { text, events, stderr } = await runCli(ask(await knownTextModel(RIVERS), '--json'), { env });

    expect(text).toBe(RIVERS);
    expect(events[0]).toMatchObject({ type: 'plan', mode: 'cpu' });
    expect(stderr).toContain('could not use the GPU through Vulkan');
  });
}
