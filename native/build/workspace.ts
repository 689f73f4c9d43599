import { cp } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { findPackage } from '../binaries.ts';
import { type EngineSource, patchInputs } from '../cache.ts';
import { run, type Tools } from './tools.ts';

/** A patched copy of the package's `llama` folder, with llama.cpp's source in it. */
export interface Workspace {
  folder: string;
  /** Where Node's addon headers are. */
  includes: string[];
  nodeApiFolder: string;
  /** Runs the compiler, or CMake, in the folder. */
  build(args: string[]): Promise<string>;
}

/** Puts the rebuilt addon and libraries into a copy of a prebuilt folder. */
export type Install = (binaries: string) => Promise<void>;

export async function prepareWorkspace(
  { root, env }: EngineSource,
  tools: Tools,
  stock: string,
  folder: string,
): Promise<Workspace> {
  // Inside another repository, or one of its hooks, `git apply` would skip the patches in silence.
  const ownEnv = Object.fromEntries(Object.entries(env).filter(([name]) => !name.startsWith('GIT_')));
  const git = (cwd: string, ...args: string[]): Promise<string> =>
    run(tools.git, ['-c', 'core.autocrlf=false', '-c', 'core.longpaths=true', ...args], cwd, {
      ...ownEnv,
      GIT_CEILING_DIRECTORIES: dirname(folder),
    });

  for (const name of ['addon', 'cmake', 'CMakeLists.txt'])
    await cp(join(stock, 'llama', name), join(folder, name), { recursive: true });
  await git(folder, 'clone', '--quiet', join(stock, 'llama', 'gitRelease.bundle'), 'llama.cpp');
  // The prebuilt libraries have this patch, and the bundle doesn't.
  await git(
    join(folder, 'llama.cpp'),
    'apply',
    '--ignore-whitespace',
    join(stock, 'llama', 'patches', 'PR-22566.diff'),
  );
  for (const input of patchInputs(root)) {
    if (input.endsWith('.patch')) await git(folder, 'apply', input);
    else await cp(input, join(folder, 'addon', basename(input)));
  }

  const nodeApiFolder = requirePackage(root, 'node-api-headers');
  const includes = [requirePackage(stock, 'node-addon-api'), join(nodeApiFolder, 'include')];
  return { folder, includes, nodeApiFolder, build: (args) => run(tools.builder, args, folder, ownEnv) };
}

function requirePackage(from: string, name: string): string {
  const folder = findPackage(from, name);
  if (!folder) throw new Error(`The package ${name} is not installed.`);
  return folder;
}
