import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ownNode } from '../../electron/own-node.js';
import { exclusively } from '../lib/exclusive.js';
import { cloneCache, root } from '../lib/paths.js';
import { step } from '../lib/run.js';

/** @typedef {Record<string, { version?: string, optional?: boolean }>} Packages */

// The npm that runs a script hands its own flags down, as `npm pack --dry-run` and `npm install --global` do.
const INSTALL_FLAGS = [
  '--no-save',
  `--prefix=${root}`,
  '--no-global',
  '--no-dry-run',
  '--include=dev',
  '--include=optional',
  '--ignore-scripts',
  '--loglevel=error',
];

export async function ensureDependencies() {
  if (areInstalled()) return;
  await exclusively(join(cloneCache, 'install.lock'), async () => {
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

async function install() {
  const { npm_node_execpath: usersNode, npm_execpath: npm } = process.env;
  if (!usersNode || !npm) throw new Error('Dependencies are missing. Run "npm install" first.');
  console.error('Installing dependencies…');
  const args = [npm, 'install', ...INSTALL_FLAGS];
  // npm's cache saves minutes, but may not know of a version that the lock file has since moved to.
  await step(usersNode, [...args, '--prefer-offline'], { cwd: root }).catch(() => step(usersNode, args, { cwd: root }));
  // npm silently leaves out optional packages that ask for a newer Node than it runs on, as the bundlers' binaries do.
  await step(ownNode(), args, { cwd: root, stdio: ['ignore', 'ignore', 2] });
}
