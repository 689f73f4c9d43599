import { expect } from '@playwright/test';
import OpenAI from 'openai';
import { apiSettingsSchema } from '../../electron/contract/serving.ts';
import { listStateFiles } from '../../electron/engine/stored/state-files.ts';
import { openDatabase } from '../../electron/store/database.ts';
import { preference } from '../../electron/store/preference.ts';
import { test } from '../support/app.ts';
import { runCli, tempFolder } from '../support/cli.ts';
import { knownTextModel, numberedWords } from '../support/known-text.ts';
import { patchedEngine } from '../support/patched-engine.ts';
import { need } from '../support/need.ts';
import { serve } from '../support/serve.ts';

const QUESTION = numberedWords(150);
const ownersIn = async (home) => [...new Set((await listStateFiles(home)).map(({ owner }) => owner))];
const ask = (client, content = QUESTION) =>
  client.chat.completions.create({ model: 'yes', messages: [{ role: 'user', content }] }).then(({ usage }) => usage);
const yesModel = () => knownTextModel('Yes.', { name: 'yes' });

test.beforeEach(() => need(test, patchedEngine()));

test('the command line keeps prompts on disk only with --keep-prompts, and removes them without it', async () => {
  const [home, model] = [tempFolder(), await yesModel()];
  async function cachedRatio(...flags) {
    await using served = await serve([model, ...flags], { home });
    const usage = await ask(served.client);
    return Math.round(usage.prompt_tokens_details.cached_tokens / usage.prompt_tokens);
  }

  expect((await runCli(['ask', model, QUESTION, '--threads', '1'], { home })).exitCode).toBe(0);
  expect([await cachedRatio(), await ownersIn(home)]).toEqual([0, []]);
  expect([await cachedRatio('--keep-prompts'), await ownersIn(home)]).toEqual([0, ['serve']]);
  expect(await cachedRatio('--keep-prompts')).toBe(1);
  expect([await cachedRatio(), await ownersIn(home)]).toEqual([0, []]);
});

test('Settings shows, clears and limits what is saved, and the API’s switch keeps and removes its prompts', async ({
  launch,
}) => {
  const home = tempFolder();
  const db = openDatabase(home);
  preference(db, 'api', apiSettingsSchema, null).set({ enabled: true, port: 0, onNetwork: false, origins: [] });
  db.close();
  const app = await launch({ home });
  const { page } = app;
  await app.useModel(await yesModel());
  await app.ask(QUESTION);
  await app.button('Settings').click();
  const section = page.getByRole('region', { name: 'Quick return to chats' });
  await expect(section).toContainText(/\d+ [KM]B in use/);
  expect(await app.accessibilityFaults()).toEqual([]);

  await app.button('Clear').click();
  await expect(section).toContainText('Nothing saved');
  expect(await ownersIn(home)).toEqual([]);

  const api = page.getByRole('region', { name: 'API server' });
  const keep = api.getByRole('switch', { name: 'Remember programs’ prompts on disk' });
  await expect(keep).not.toBeChecked();
  async function askApi(prefix) {
    const [baseURL] = /http:\S+\/v1/.exec(await api.locator('pre').textContent());
    await ask(new OpenAI({ baseURL, apiKey: await api.getByText(/^hr-/).textContent() }), numberedWords(150, prefix));
  }
  await askApi('a');
  await keep.press('Space');
  await expect(keep).toBeChecked();
  expect(await ownersIn(home)).toEqual([]);
  await askApi('b');
  await expect.poll(() => ownersIn(home)).toEqual(['api']);
  await keep.press('Space');
  await expect.poll(() => ownersIn(home)).toEqual([]);

  await keep.press('Space');
  await expect(keep).toBeChecked();
  await askApi('c');
  await expect(section).toContainText('in use');
  await section.getByRole('button', { name: /Disk space/ }).click();
  await page.getByRole('option', { name: 'None' }).click();
  await expect(section).toContainText('Nothing saved');
});

test('a model’s states go when it leaves the library', async ({ launch }) => {
  const app = await launch();
  await app.useModel(await yesModel());
  await app.ask(QUESTION);
  await expect.poll(() => ownersIn(app.home)).toHaveLength(1);
  await app.button('Models').click();
  await app.button('More for yes').click();
  await app.page.getByRole('menuitem', { name: 'Forget' }).click();
  await expect.poll(() => ownersIn(app.home)).toEqual([]);
});
