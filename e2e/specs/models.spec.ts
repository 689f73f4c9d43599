import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type Locator } from '@playwright/test';
import { loadSettingsSchema } from '../../electron/contract/plan.ts';
import { MIB } from '../../electron/contract/units.ts';
import { openDatabase } from '../../electron/store/database.ts';
import { preference } from '../../electron/store/preference.ts';
import { type App, test } from '../support/app.ts';
import { runCli, tempFolder } from '../support/cli.ts';
import { encodeHeader } from '../support/gguf.ts';
import { knownTextModel } from '../support/known-text.ts';
import { emptyUser, stubBytes, stubGguf, writeCatalogue, writeTree } from '../support/library.ts';
import { LocalHub, startProxy } from '../support/local-hub.ts';

const ANSWER = 'Nile, Amazon, Danube.';

const section = (app: App, name: string): Locator => app.page.getByRole('region', { name, exact: true });
const row = (within: Locator, name: string): Locator => within.getByRole('group', { name, exact: true });
const button = (within: Locator, name: string | RegExp): Locator => within.getByRole('button', { name, exact: true });

/** The system's file dialog can't be driven, so it is given its answer. */
function answerFileDialog(app: App, path: string): Promise<void> {
  return app.electron.evaluate(({ dialog }, chosen) => {
    dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [chosen] });
  }, path);
}

test('one button leads from the first launch to an answer, across a restart in mid-download', async ({ launch }) => {
  await using hub = await LocalHub.start();
  const model = readFileSync(await knownTextModel(ANSWER));
  hub.put('acme/tiny/tiny.gguf', model);
  hub.stallDownloadsAt = 2 ** 20;
  const env = { ...emptyUser(), HF_ENDPOINT: hub.url, HEADROOM_CATALOGUE: writeCatalogue('Tiny 1M', model) };

  const first = await launch({ env });
  await expect(first.page.getByRole('heading', { name: 'Tiny 1M' })).toBeVisible();
  await expect(first.page.getByText(/On the (CPU|GPU).*estimated/)).toBeVisible();
  expect(await first.accessibilityFaults()).toEqual([]);
  expect(hub.seen).toEqual([]);
  await first.button('Download and chat').click();
  await expect.poll(() => hub.ranges).toContain(undefined);
  await first.button('Pause').click();
  await expect(first.page.getByRole('group', { name: 'Tiny 1M' })).toContainText(/Paused.*1 MB of 4 MB/);
  await first.button('Resume').click();
  await expect.poll(() => hub.ranges.at(-1)).toBe('bytes=1048576-');
  await first.close();

  hub.stallDownloadsAt = null;
  const app = await launch({ env, home: first.home });
  await expect(app.button('Model: Tiny 1M')).toBeVisible();
  await expect(await app.ask('Name three rivers.')).toContainText(ANSWER);
  expect(hub.ranges.at(-1)).toBe('bytes=1048576-');

  await test.step('deleting the download frees its space and keeps the chat', async () => {
    const { json: listed } = await runCli(['models', '--json'], { home: app.home, env });
    await app.button('Models').click();
    await app.button('More for Tiny 1M').click();
    await app.page.getByRole('menuitem', { name: 'Delete…' }).click();
    expect(existsSync(listed[0].path)).toBe(true);
    await app.button('Delete').click();
    await expect(section(app, 'On this computer')).toContainText('No models yet');
    expect(existsSync(listed[0].path)).toBe(false);
    await expect(app.page.getByRole('navigation').getByText('Name three rivers')).toBeVisible();
  });
});

test('the Models page serves a user who has 500 models in other apps', async ({ launch }) => {
  await using hub = await LocalHub.start();
  for (const [index, name] of ['Q2_K', 'Q4_K_M', 'F16'].entries()) {
    hub.put(`acme/Rivers-GGUF/Rivers-${name}.gguf`, stubBytes(stubGguf({}, undefined, 2 ** (14 + index))));
  }
  const others = Array.from({ length: 499 }, (_, index) => [
    `.lmstudio/models/acme/m/other-${index}.gguf`,
    stubBytes(),
  ]);
  const model = readFileSync(await knownTextModel(ANSWER));
  const user = writeTree(tempFolder(), {
    ...Object.fromEntries(others),
    '.config/Jan/settings.json': JSON.stringify({ data_folder: '~/jan' }),
    'jan/llamacpp/models/j/model.gguf': model,
    'jan/llamacpp/models/j/model.yml': 'model_path: llamacpp/models/j/model.gguf\nname: Rivers of Jan',
  });
  const own = writeTree(tempFolder(), { 'Été.gguf': model });
  await using proxy = await startProxy();
  const systemProxy = [`--proxy-server=${proxy.url}`, '--proxy-bypass-list=<-loopback>'];
  const app = await launch({ env: { ...emptyUser(user), HF_ENDPOINT: hub.url }, args: systemProxy });
  const library = section(app, 'On this computer');

  await test.step('the picker finds one by keyboard', async () => {
    await expect(app.button('See models on this computer (500)')).toBeVisible();
    await app.button('Choose a model').click();
    await app.page.getByRole('textbox', { name: 'Find a model' }).pressSequentially('JAN riv');
    await expect(app.page.getByRole('option')).toHaveText([/Rivers of Jan.*Jan/]);
    expect(await app.accessibilityFaults()).toEqual([]);
    await app.page.keyboard.press('Enter');
    await expect(app.button('Model: Rivers of Jan')).toBeVisible();
  });

  await test.step('a moved file shows as missing, and answers once it is located', async () => {
    await app.useModel(join(own, 'Été.gguf'));
    await expect(await app.ask('Name three rivers.')).toContainText(ANSWER);
    renameSync(join(own, 'Été.gguf'), join(own, 'moved.gguf'));
    await app.button('Models').click();
    await expect(row(library, 'other-0')).toContainText(/On the (CPU|GPU)/);
    expect(await library.getByRole('group').count()).toBeLessThan(50);

    await library.getByRole('searchbox').fill('été');
    await expect(row(library, 'Été')).toContainText('Missing');
    await answerFileDialog(app, join(own, 'moved.gguf'));
    await app.button('Locate').click();
    await button(row(library, 'Été'), 'Chat').click();
    await expect(app.composer).toHaveAttribute('data-model', join(own, 'moved.gguf'));
    await expect(await app.ask('Again.')).toContainText(ANSWER);
    await expect(app.answers).toHaveCount(2);
  });

  await test.step('a search of the hub leads to the best file, through the system’s proxy, in the chosen folder', async () => {
    const folder = tempFolder();
    await app.button('Models').click();
    await answerFileDialog(app, folder);
    await app.button('Change…').click();
    await expect(section(app, 'Download settings')).toContainText(folder);

    const found = section(app, 'Hugging Face');
    await found.getByRole('searchbox').fill('rivers');
    await app.button('Search').click();
    await button(row(found, 'acme/Rivers-GGUF'), 'Show files').click();
    await expect(found).toContainText('The files of acme/Rivers-GGUF');
    await expect(found.getByRole('group')).toHaveText([/Q2_K/, /Q4_K_MBest for this computer/, /F16/]);
    expect(await app.accessibilityFaults()).toEqual([]);

    await button(row(found, 'Rivers-Q4_K_M'), 'Download').click();
    await expect(app.page.getByText('Rivers-Q4_K_M is ready.')).toBeVisible();
    await expect(row(found, 'Rivers-Q4_K_M')).toContainText('On this computer');
    expect(new Set(proxy.origins)).toEqual(new Set([hub.url, hub.cdnUrl]));
    await library.getByRole('searchbox').fill('rivers');
    await expect(row(library, 'Rivers-Q4_K_M')).toContainText('Downloaded');
    const { json: listed } = await runCli(['models', '--json'], { home: app.home, env: emptyUser(user) });
    expect(listed.find(({ name }: { name: string }) => name === 'Rivers-Q4_K_M').path).toContain(folder);
  });
});

test('a plain link is marked as unverified, and one too big is downloaded only when the user insists', async ({
  launch,
}) => {
  await using hub = await LocalHub.start();
  const header = encodeHeader(stubGguf({}, undefined, 128 * MIB));
  hub.put('acme/big/big.gguf', header, header.length + 512 * MIB);
  hub.stallDownloadsAt = MIB;
  const home = tempFolder();
  const db = openDatabase(home);
  preference(db, 'engine.settings', loadSettingsSchema, {}).set({ ramMiB: 256, backend: 'cpu' });
  db.close();
  const app = await launch({ env: emptyUser(), home });
  const found = section(app, 'Hugging Face');

  await app.button('Models').click();
  await found.getByRole('searchbox').fill(hub.plainUrl('acme/big/big.gguf'));
  await app.button('Search').click();
  await expect(row(found, 'big')).toContainText('can’t be verified');
  await button(found, 'Download').click();
  await expect(app.page.getByRole('alertdialog')).toContainText(/“big” needs \d+ MB more memory/);
  await app.button('Cancel').click();
  expect(hub.ranges).not.toContain(undefined);

  await button(found, 'Download').click();
  await app.button('Download anyway').click();
  await expect(row(section(app, 'Downloads'), 'big')).toContainText('1 MB of 512 MB');
});
