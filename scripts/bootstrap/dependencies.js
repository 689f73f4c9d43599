import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { exclusively } from '../lib/exclusive.js';
import { root } from '../lib/paths.js';
import { step } from '../lib/run.js';

/** @typedef {Record<string, { version?: string, optional?: boolean }>} Packages */

export async function ensureDependencies() {
  if (areInstalled()) return;
  await exclusively(join(root, 'node_modules', '.cache', 'install.lock'), async () => {
    if (!areInstalled()) await install();
  });
}

/**
 * Whether all that the lock file wants is installed. Optional packages belong to other platforms when missing.
 * @param {Packages} wanted
 * @param {Packages} installed
 */
export function satisfies(wanted, installed) {
  return Object.entries(wanted).every(([path, { version, optional }]) => {
    const found = installed[path];
    return found ? found.version === version : path === '' || optional;
  });
}

function areInstalled() {
  // npm writes this record last, so an interrupted install counts as none.
  const record = join(root, 'node_modules', '.package-lock.json');
  return existsSync(record) && satisfies(readPackages(join(root, 'package-lock.json')), readPackages(record));
}

/**
 * @param {string} lockFile
 * @returns {Packages}
 */
function readPackages(lockFile) {
  return JSON.parse(readFileSync(lockFile, 'utf8')).packages;
}

function install() {
  console.error('Installing dependencies…');
  const { npm_node_execpath: node, npm_execpath: npm } = process.env;
  if (!node || !npm) throw new Error('Dependencies are missing. Run "npm install" first.');
  // Left to itself, node-llama-cpp's install script may compile an engine that Headroom never opens.
  const env = { ...process.env, NODE_LLAMA_CPP_SKIP_DOWNLOAD: 'true' };
  const flags = ['--no-save', '--include=dev', '--include=optional', '--loglevel=error'];
  return step(node, [npm, 'install', ...flags], { cwd: root, env });
}
