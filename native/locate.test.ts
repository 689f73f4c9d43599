import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { tempFolder } from '../e2e/support/cli.ts';
import { root } from '../scripts/lib/paths.js';
import { ADDON_FILE, buildName } from './binaries.ts';
import { cachedEngineFolder } from './cache.ts';
import { locateEngine, stockFolder } from './locate.ts';

function folderWith(files) {
  const folder = tempFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), JSON.stringify(content));
  }
  return folder;
}

const OLD_PACKAGE = { 'package.json': { version: '3.19.1' }, 'llama/binariesGithubRelease.json': { release: 'b1' } };
const named = (folder) => locateEngine({ root, env: { HEADROOM_ENGINE: folder } });

describe('HEADROOM_ENGINE', () => {
  it('counts an engine without a manifest as 30 split inputs, growable only in the pinned version', () => {
    const old = named(folderWith({ ...OLD_PACKAGE, [`bins/${buildName('cpu')}/${ADDON_FILE}`]: '' }));
    expect(old).toMatchObject({ kind: 'custom', manifest: { features: [], splitInputs: { limit: 30, grows: false } } });
    expect(named(stockFolder(root)).manifest.splitInputs).toEqual({ limit: 30, grows: true });
  });

  it('may name a project that has installed the package', () => {
    expect(named(` ${root} `).folder).toBe(stockFolder(root));
  });

  it('says what is wrong with any other folder', () => {
    expect(() => named(join(tempFolder(), 'gone'))).toThrow(/HEADROOM_ENGINE .* does not exist/);
    expect(() => named(folderWith({ 'package.json': {} }))).toThrow('is not node-llama-cpp');
    expect(() => named(folderWith(OLD_PACKAGE))).toThrow('has no binaries for this computer');
  });
});

it("prefers an installer's own engine", () => {
  const installed = folderWith({ 'engine/manifest.json': { id: 'abc', version: '3.21.1' } });
  expect(locateEngine({ root: installed, env: {} })).toMatchObject({ kind: 'patched', id: 'abc' });
});

it('shares a build between checkouts until a patch changes', () => {
  const folderFor = (patch) => cachedEngineFolder({ root: folderWith({ 'native/patches/1.patch': patch }), env: {} });
  expect(folderFor('one')).toBe(folderFor('one'));
  expect(folderFor('one')).not.toBe(folderFor('two'));
});
