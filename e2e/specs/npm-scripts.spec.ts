import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { expect, test } from '@playwright/test';
import { isAlive } from '../../scripts/lib/lifeline.js';
import { root } from '../../scripts/lib/paths.js';
import { tempFolder } from '../support/cli.ts';
import { knownTextModel, numberedWords } from '../support/known-text.ts';

const ANSWER = 'Nile, Amazon, Danube.';

function start(command, args, { cwd = root, env = {} } = {}) {
  // npm is a batch file on Windows.
  const shell = process.platform === 'win32' && command === 'npm';
  return spawn(command, shell ? args.map((arg) => `"${arg}"`) : args, {
    cwd,
    shell,
    env: { ...process.env, HEADROOM_HOME: tempFolder(), ...env },
  });
}

async function finish(child) {
  const [stdout, stderr, [exitCode]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { stdout, stderr, exitCode };
}

const cli = (args, options) => start('npm', ['--prefix', root, 'run', '-s', 'cli', '--', ...args], options);

test('the command line reads paths from where npm was called, and prints nothing but the answer', async () => {
  const cwd = tempFolder();
  cpSync(await knownTextModel(ANSWER), join(cwd, 'my model.gguf'));
  const { stdout, stderr, exitCode } = await finish(
    cli(['ask', 'my model.gguf', 'Rivers?', '--threads', '1'], { cwd }),
  );

  expect({ stdout: stdout.trim(), exitCode }).toEqual({ stdout: ANSWER, exitCode: 0 });
  expect(stderr).not.toMatch(/Building|Installing|ExperimentalWarning/);
});

test('exit codes pass through npm', async () => {
  expect((await finish(cli(['plan', 'missing.gguf']))).exitCode).toBe(1);
  expect((await finish(cli(['plan', '--no-such-flag']))).exitCode).toBe(2);
});

test('killing npm ends the command and the model process', async () => {
  test.skip(process.platform === 'win32', 'The child here would be the shell that starts npm.');
  const model = await knownTextModel(numberedWords(2000), { weightMiB: 512 });
  const npm = cli(['ask', model, 'Count.', '--threads', '1', '--json']);
  const events = [];
  createInterface(npm.stdout).on('line', (line) => events.push(JSON.parse(line)));
  await expect.poll(() => events.some(({ type }) => type === 'text')).toBe(true);

  npm.kill('SIGKILL');
  // Its output closes only when every process that shares it has ended.
  await once(npm.stdout, 'close');
  expect(events.map(({ type }) => type)).not.toContain('done');
  await expect.poll(() => isAlive(events.find(({ type }) => type === 'started').pid)).toBe(false);
});

test('without a display, npm start shows the ask command', async () => {
  test.skip(process.platform !== 'linux', 'Other systems always have a display.');
  const { stderr, exitCode } = await finish(start('npm', ['start'], { env: { DISPLAY: '', WAYLAND_DISPLAY: '' } }));
  expect(stderr).toContain('npm run -s cli -- ask');
  expect(exitCode).toBe(1);
});

test('the npm package answers from outside the checkout, with only its own files and declared dependencies', async () => {
  const [{ files }] = Object.values(JSON.parse((await finish(start('npm', ['pack', '--dry-run', '--json']))).stdout));
  const modules = join(tempFolder(), 'a project', 'node_modules');
  const installed = join(modules, 'headroom');
  for (const { path } of files) cpSync(join(root, path), join(installed, path));

  const { bin, exports, dependencies, optionalDependencies } = JSON.parse(
    readFileSync(join(installed, 'package.json'), 'utf8'),
  );
  for (const name of Object.keys({ ...dependencies, ...optionalDependencies })) {
    mkdirSync(dirname(join(modules, name)), { recursive: true });
    symlinkSync(join(root, 'node_modules', name), join(modules, name), 'junction');
  }

  const args = [join(installed, bin.headroom), 'ask', await knownTextModel(ANSWER), 'Rivers?', '--threads', '1'];
  const { stdout, stderr } = await finish(start(process.execPath, args, { cwd: tempFolder() }));
  expect(stdout.trim(), stderr).toBe(ANSWER);
  expect(stderr).not.toContain('stock engine');
  expect(exports).toEqual({});
});
