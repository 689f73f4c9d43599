import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { tempFolder } from '../../../e2e/support/cli.ts';
import { emptyUser, openModels, stubBytes, stubGguf, writeCatalogue, writeTree } from '../../../e2e/support/library.ts';
import { LocalHub, sha256Of } from '../../../e2e/support/local-hub.ts';
import { card, computer } from '../../../e2e/support/planning.ts';
import { bestQuantisation } from '../fit.ts';
import { costsOf, findEntry, loadCatalogue, readCatalogueFile } from './catalogue.ts';

async function catalogueFor(hardware, env = {}) {
  await using models = openModels(env, { hardware });
  await models.library.scan();
  return await models.finder.catalogue();
}

it('finds an entry however its name or its file’s is typed', async () => {
  const entries = await loadCatalogue({});
  for (const typed of ['Gemma 4 E2B', 'gemma-4-e2b', 'GEMMA4 e2b', 'gemma-4-E2B-it-Q4_K_M']) {
    expect(findEntry(entries, typed)?.name).toBe('Gemma 4 E2B');
  }
});

it('names the field at fault in a bad catalogue', async () => {
  const [entry] = await loadCatalogue({});
  const folder = writeTree(tempFolder(), { 'c.json': JSON.stringify({ models: [{ ...entry, revision: 'main' }] }) });
  await expect(readCatalogueFile(join(folder, 'c.json'))).rejects.toThrow('models[0].revision');
});

it('shows the planner’s verdict on each entry: on the GPU, partly, or too big', async () => {
  const fits = Object.fromEntries((await catalogueFor(computer(6, [card(4)]))).map(({ name, fit }) => [name, fit]));
  expect(fits['Qwen3.5 2B'].kind).toBe('full');
  expect(fits['Qwen3.5 9B'].kind).toBe('partial');
  expect(fits['Qwen3.8 27B']).toMatchObject({ kind: 'too-big', missingBytes: expect.toSatisfy((bytes) => bytes > 0) });
});

it.each([
  ['a laptop without a graphics card', computer(6), ['Qwen3.5 2B']],
  ['a workstation, with a first download that isn’t huge', computer(64, [card(24)]), ['Qwen3.5 9B']],
  ['a computer with no memory to spare', computer(0.1), []],
])('recommends what suits %s', async (_, hardware, names) => {
  expect((await catalogueFor(hardware)).filter((model) => model.isRecommended).map(({ name }) => name)).toEqual(names);
});

it('knows an entry that another app has downloaded', async () => {
  const user = writeTree(tempFolder(), { '.lmstudio/models/acme/tiny/tiny.gguf': stubBytes() });
  const env = { ...emptyUser(user), HEADROOM_CATALOGUE: writeCatalogue('Tiny', stubBytes()) };
  expect(await catalogueFor(computer(8), env)).toMatchObject([
    { path: join(user, '.lmstudio/models/acme/tiny/tiny.gguf'), fit: { estimated: false } },
  ]);
});

it.each([
  [
    'the most precise that stays on the GPU',
    { Q4_K_M: ['full', 60], Q5_K_M: ['full', 50], Q8_0: ['partial', 20] },
    'Q5_K_M',
  ],
  ['four bits partly on the GPU over two bits wholly', { IQ2_M: ['full', 60], Q4_K_M: ['partial', 12] }, 'Q4_K_M'],
  ['the smallest precise one where all are slow', { Q3_K_S: ['cpu', 5], Q4_0: ['cpu', 4], Q8_0: ['cpu', 2] }, 'Q4_0'],
  [
    'the largest that fits where only coarse ones do',
    { Q2_K: ['cpu', 5], Q3_K_S: ['cpu', 4], Q4_0: ['too-big'] },
    'Q3_K_S',
  ],
])('marks as best %s', (_, fits, best) => {
  const candidates = Object.entries(fits).map(([name, [kind, tokensPerSecond]], bytes) => ({
    name,
    bytes,
    fit: { kind, tokensPerSecond },
  }));
  expect(bestQuantisation(candidates).name).toBe(best);
});

it('is refreshed from the hub by its script, with the costs from each header', async () => {
  await using hub = await LocalHub.start();
  const newer = stubBytes(stubGguf({ 'llama.context_length': 777 }));
  hub.put('acme/tiny/tiny.gguf', newer);
  const path = writeCatalogue('Tiny', stubBytes());
  const env = { ...process.env, ...emptyUser(), HF_ENDPOINT: hub.url };
  await promisify(execFile)(process.execPath, ['scripts/refresh-catalogue.ts', '--latest', path], { env });

  const [entry] = await readCatalogueFile(path);
  expect(entry).toMatchObject({ revision: hub.commit, sha256: sha256Of(newer), checkedAgainstHub: true });
  expect(costsOf(entry)).toMatchObject({ trainedContextSize: 777, estimated: false });
});
