import { globSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ownNode } from '../../electron/own-node.js';
import { ALL_TARGETS, builtFiles } from '../build/index.ts';
import { root } from '../lib/paths.js';

/** They reach the package through a style sheet or the engine's binaries, so no bundler lists them. */
const UNLISTED_LIBRARIES = ['tailwindcss', 'node-llama-cpp', 'node-addon-api'];
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;

/** The licences of Node, the engine and every bundled library. Electron brings its own two files. */
export function thirdPartyLicences(engineFolder: string): string {
  const libraries = new Set([
    ...ALL_TARGETS.flatMap((target) => builtFiles(target).libraries),
    ...UNLISTED_LIBRARIES.map((name) => join(root, 'node_modules', name)),
  ]);
  const engineLicences = join(engineFolder, 'licenses');
  return [
    ...globSync('**', { cwd: engineLicences })
      .filter((file) => statSync(join(engineLicences, file)).isFile())
      .map((file) => section(`The engine: ${file}`, readFileSync(join(engineLicences, file), 'utf8'))),
    ...[...libraries].toSorted().map(packageSection),
    packageSection(dirname(dirname(ownNode()))),
  ].join('\n');
}

function packageSection(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), 'utf8'));
  if (texts.length === 0 && !license) throw new Error(`${name} states no licence, so it can't be shipped.`);
  return section(`${name} ${version}`, texts.join('\n') || `Licence: ${license}. The package holds no text of it.`);
}

function section(title: string, text: string): string {
  return `${'='.repeat(80)}\n${title}\n${'='.repeat(80)}\n\n${text.trim()}\n`;
}
