import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, globSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { FuseState, FuseV1Options, getCurrentFuseWire } from '@electron/fuses';
import { chromium, expect, test } from '@playwright/test';
import { findWindowProgram, SANDBOX_ARGS } from '../../electron/cli/window-program.ts';
import { ensureElectron } from '../../scripts/lib/electron.ts';
import { libraryFloor } from '../../scripts/package/library-floors.ts';
import { MakerDeb } from '../../scripts/package/maker-deb.ts';
import { packageApp } from '../../scripts/package/package-app.ts';
import { defaultToOneThread, prepareWindow } from '../support/app.ts';
import { chatGptChat } from '../support/chat-exports.ts';
import { tempFolder } from '../support/cli.ts';
import { modelProcesses } from '../support/faults.ts';
import { knownTextModel, numberedWords } from '../support/known-text.ts';
import { need } from '../support/need.ts';
import { nvidiaDriver } from '../support/nvidia-driver.ts';
import { chatPage } from '../support/page.ts';
import { patchedEngine } from '../support/patched-engine.ts';
import { smallPack } from '../support/small-pack.ts';

const ANSWER = 'Nile, Amazon, Danube.';
const isLinux = process.platform === 'linux';
const output = (command, args, options) => execFileSync(command, args, { encoding: 'utf8', ...options });

let folder, core, program, pack;

test.beforeAll(async () => {
  test.setTimeout(600_000);
  await need(test, prepareWindow());
  await need(test, patchedEngine());
  if (isLinux) pack = await smallPack();
  folder = await packageApp(join(tempFolder(), 'a path with spaces'), await ensureElectron(), pack?.seal);
  core = join(folder, process.platform === 'darwin' ? 'Headroom.app/Contents/Resources' : 'resources', 'core');
  program = findWindowProgram(core);
});

test.afterAll(() => pack?.[Symbol.asyncDispose]());

/** The fuses bar Node's inspector, which Playwright's `_electron` needs, so this goes through Chromium's. */
async function launchPackaged(env) {
  const child = spawn(program, [...SANDBOX_ARGS, '--remote-debugging-port=0'], {
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  const address = await new Promise((resolve, reject) => {
    const lines = [];
    createInterface(child.stderr)
      .on('line', (line) => (line.includes('ws://') ? resolve(/ws:\S+/.exec(line)[0]) : lines.push(line)))
      .on('close', () => reject(new Error(`The app ended:\n${lines.join('\n')}`)));
  });
  const [context] = (await chromium.connectOverCDP(address)).contexts();
  return {
    ...chatPage(context.pages()[0] ?? (await context.waitForEvent('page'))),
    pid: child.pid,
    async [Symbol.asyncDispose]() {
      child.kill();
      await exited;
    },
  };
}

/** An installed app has no engine cache to fall back on. */
function installedEnv() {
  const home = tempFolder();
  defaultToOneThread(home);
  return { ...process.env, HEADROOM_HOME: home, HEADROOM_ENGINE_CACHE: tempFolder() };
}

test('the packaged app takes a dropped model, and finishes its answer after a crash', async () => {
  const words = numberedWords(240);
  const env = installedEnv();
  await using app = await launchPackaged(env);
  await app.composer.waitFor();
  await app.useModel(await knownTextModel(words, { weightMiB: 512 }));

  await app.send('Count.');
  await expect(app.answers.last()).toContainText('w0003');
  const [modelProcess] = modelProcesses(app.pid);
  process.kill(modelProcess, 'SIGKILL');

  await expect(app.answers.last()).toHaveAttribute('aria-busy', 'false');
  expect((await app.answers.last().innerText()).match(/w\d{4}/g).join(' ')).toBe(words);
  await expect(app.page.getByText('Model process crashed').first()).toBeVisible();

  await test.step('headroom open hands a model to the running window', async () => {
    const other = await knownTextModel(ANSWER);
    output(join(core, process.platform === 'win32' ? 'node.exe' : 'node'), [join(core, 'dist/cli.js'), 'open', other], {
      env,
    });
    await expect(app.composer).toHaveAttribute('data-model', other);
  });

  await test.step('a worker thread starts from inside the sealed archive', async () => {
    const chat = chatGptChat({ id: 'rivers', texts: ['Rivers?', ANSWER] });
    const exported = join(tempFolder(), 'conversations.json');
    writeFileSync(exported, JSON.stringify([chat]));
    await app.drop(exported);
    await expect(app.page.getByRole('dialog')).toContainText('Imported 1 new chat');
  });
});

test('the launcher answers through a link, with nothing on the PATH', async () => {
  test.skip(process.platform === 'win32', 'Its launcher is a batch file, which is not linked.');
  const link = join(tempFolder(), 'headroom');
  symlinkSync(join(core, 'bin', 'headroom'), link);
  const args = ['ask', await knownTextModel(ANSWER), 'Rivers?', '--threads', '1', '--json'];
  const events = output(link, args, { env: { ...installedEnv(), PATH: '' } })
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

  expect(events.map(({ text }) => text ?? '').join('')).toBe(ANSWER);
  expect(events.find(({ type }) => type === 'plan').splitInputs.limit).toBe(128);
});

test('the fuses are set', async () => {
  expect(await getCurrentFuseWire(program)).toMatchObject({
    [FuseV1Options.RunAsNode]: FuseState.DISABLE,
    [FuseV1Options.EnableNodeOptionsEnvironmentVariable]: FuseState.DISABLE,
    [FuseV1Options.EnableNodeCliInspectArguments]: FuseState.DISABLE,
    [FuseV1Options.GrantFileProtocolExtraPrivileges]: FuseState.DISABLE,
    [FuseV1Options.EnableEmbeddedAsarIntegrityValidation]: FuseState.ENABLE,
    [FuseV1Options.OnlyLoadAppFromAsar]: FuseState.ENABLE,
  });
});

test('it holds the licences of Node, the engine and the bundled libraries', () => {
  const titles = readFileSync(join(core, 'THIRD-PARTY-LICENSES.txt'), 'utf8').match(/(?<=^={80}\n).+(?=\n={80})/gm);
  for (const title of [/^node-.+ 24\./, /LICENSE-llama\.cpp$/, /^node-llama-cpp /, /^react /, /^zod /, /^katex /]) {
    expect(titles).toContainEqual(expect.stringMatching(title));
  }
});

test.describe('on Linux', () => {
  test.skip(!isLinux || process.arch !== 'x64', 'These read the x64 package.');

  test('on an NVIDIA card it offers the pack, and takes it as a download or a dropped file', async () => {
    const mark = join(tempFolder(), 'loaded');
    const env = { ...installedEnv(), ...(await nvidiaDriver(13_000, 89)) };
    const model = await knownTextModel(ANSWER);
    await using app = await launchPackaged(env);
    await app.composer.waitFor();
    await app.useModel(model);
    const offer = app.page.getByText('Get the NVIDIA pack for faster answers');
    await expect(offer).toBeVisible();
    expect(await app.accessibilityFaults()).toEqual([]);
    expect(pack.asked).toEqual([]);

    pack.hub.faults = [{ damage: true }];
    await app.button('Download').click();
    await expect(app.page.getByRole('alert')).toContainText('checksum');
    await app.button('Try again').click();
    await expect(app.page.getByText('The NVIDIA pack is installed')).toBeVisible();
    await expect(offer).toBeHidden();

    await app.button('Settings').click();
    await app.button('Remove').click();
    await expect(app.button('Download')).toBeVisible();
    await app.drop(pack.file);
    await expect(app.page.getByText('Installed. It takes')).toBeVisible();

    output(join(core, 'bin', 'headroom'), ['plan', model], { env: { ...env, BACKEND_MARK: mark } });
    expect(existsSync(mark), 'The command line loads the pack too.').toBe(true);
  });

  test('every CPU variant ships with each backend', () => {
    const variants =
      'alderlake cannonlake cascadelake cooperlake haswell icelake ivybridge piledriver sandybridge sapphirerapids skylakex sse42 x64 zen4';
    for (const backend of ['linux-x64', 'linux-x64-vulkan']) {
      const files = globSync('libggml-cpu-*.so', { cwd: join(core, 'engine/bins', backend) });
      expect(files.map((file) => basename(file, '.so').split('-').at(-1)).toSorted()).toEqual(variants.split(' '));
    }
  });

  test('what Headroom compiled uses no instruction newer than x86-64 itself', () => {
    for (const file of globSync('engine/bins/*/{llama-addon.node,libggml-base.so}', { cwd: core })) {
      expect(
        output('objdump', ['--disassemble', join(core, file)], { maxBuffer: Infinity }).match(/%[yz]mm\d/),
        file,
      ).toBeNull();
    }
  });

  test('it runs on glibc 2.34', () => {
    const [, minor] = process.report.getReport().header.glibcVersionRuntime.split('.');
    test.skip(Number(minor) > 36, 'A newer C library raises the floor. Build releases on Debian 12.');
    expect(libraryFloor(folder, 'GLIBC')).toBe('2.34');
  });

  test('the .deb has the command, menu entry, icon and file type, and a sandbox for ordinary users', async () => {
    const maker = new MakerDeb({ compression: 'none' });
    test.skip(!maker.externalBinariesExist(), 'Needs dpkg-deb and readelf. Install dpkg and binutils.');
    await maker.prepareConfig('x64');
    const [deb] = await maker.make({ dir: folder, makeDir: tempFolder(), targetArch: 'x64' });
    const listing = output('dpkg-deb', ['--contents', deb]);

    expect(listing).toContain('./usr/bin/headroom -> ../lib/headroom/headroom');
    expect(listing).toMatch(/^-rwsr-xr-x root\/root .*\/chrome-sandbox$/m);
    for (const file of [
      'applications/headroom.desktop',
      'mime/packages/headroom.xml',
      'icons/hicolor/scalable/apps/headroom.svg',
    ]) {
      expect(listing).toContain(`./usr/share/${file}`);
    }
    expect(
      listing
        .trim()
        .split('\n')
        .filter((line) => !/^(l|.r..r-.r-)/.test(line)),
    ).toEqual([]);
    expect(output('dpkg-deb', ['--field', deb, 'Depends'])).toContain(`libc6 (>= ${libraryFloor(folder, 'GLIBC')})`);
  });
});
