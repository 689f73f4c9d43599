import { globSync } from 'node:fs';
import { cp, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { findPackage } from '../binaries.ts';
import { type EngineSource, ownSources } from '../cache.ts';
import { run, type Tools } from './tools.ts';

const SOURCE_FOLDERS = ['.', 'include', 'src', 'common', 'vendor', 'vendor/hash', 'tools/server', 'tools/mtmd'];

/** The package's `llama` folder with llama.cpp's patched source in it, and our addon in place of its own. */
export interface Workspace {
  folder: string;
  /** Where the addon finds llama.cpp's headers and Node's. */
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

  for (const name of ['cmake', 'CMakeLists.txt'])
    await cp(join(stock, 'llama', name), join(folder, name), { recursive: true });
  await git(folder, 'clone', '--quiet', join(stock, 'llama', 'gitRelease.bundle'), 'llama.cpp');
  // The prebuilt libraries have this patch, and the bundle doesn't.
  await git(
    join(folder, 'llama.cpp'),
    'apply',
    '--ignore-whitespace',
    join(stock, 'llama', 'patches', 'PR-22566.diff'),
  );
  for (const source of ownSources(root)) {
    const file = join(root, 'native', source);
    if (source.endsWith('.patch')) await git(folder, 'apply', file);
    else await cp(file, join(folder, source));
  }
  const mediaModels = globSync('tools/mtmd/models/*.cpp', { cwd: join(folder, 'llama.cpp') }).sort();
  await writeFile(
    join(folder, 'addon/upstream/media-models.h'),
    mediaModels.map((file) => `#include "${file}"\n`).join(''),
  );

  const nodeApiFolder = requirePackage(root, 'node-api-headers');
  const includes = [
    requirePackage(stock, 'node-addon-api'),
    join(nodeApiFolder, 'include'),
    ...SOURCE_FOLDERS.map((name) => join(folder, 'llama.cpp', name)),
  ];
  return { folder, includes, nodeApiFolder, build: (args) => run(tools.builder, args, folder, ownEnv) };
}

function requirePackage(from: string, name: string): string {
  const folder = findPackage(from, name);
  if (!folder) throw new Error(`The package ${name} is not installed.`);
  return folder;
}
