import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it } from 'vitest';
import { tempFolder } from '../../../e2e/support/cli.ts';
import { findModelArgument } from './model-argument.ts';

const folder = tempFolder();
const find = (...args) => findModelArgument([process.execPath, ...args], folder);

it("passes over the program, its switches and the app's folder", () => {
  expect(find(folder, '--no-sandbox', '--log-file=a.gguf')).toBeNull();
});

it('reads a relative path from where the command was given, whatever its letter case', () => {
  expect(find(folder, 'Mon modèle.GGUF', '--verbose')).toBe(join(folder, 'Mon modèle.GGUF'));
});

it('takes a file without an extension', () => {
  writeFileSync(join(folder, 'sha256-abc'), '');
  expect(find('sha256-abc')).toBe(join(folder, 'sha256-abc'));
});

it("takes a file manager's file: address", () => {
  expect(find(pathToFileURL(join(folder, 'a b#1.gguf')).href)).toBe(join(folder, 'a b#1.gguf'));
});

it('starts without a model when an argument is no path at all', () => {
  writeFileSync(join(folder, 'plain'), '');
  expect(find('plain/below', 'file:///a%2Fb', 'x'.repeat(5000))).toBeNull();
});
