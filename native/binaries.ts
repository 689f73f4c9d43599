import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { CudaBuild } from './protocol/cuda.ts';
import type { Backend } from './protocol/hardware.ts';

export const ADDON_FILE = 'llama-addon.node';
export const CUDA_BACKEND_FILE = process.platform === 'win32' ? 'ggml-cuda.dll' : 'libggml-cuda.so';

export const cudaLibraryFile = (name: string, runtime: number): string =>
  process.platform === 'win32' ? `${name}64_${runtime}.dll` : `lib${name}.so.${runtime}`;

const SYSTEM_NAMES: Partial<Record<NodeJS.Platform, string>> = { darwin: 'mac', win32: 'win' };

/** node-llama-cpp's name for this computer's build of a backend, such as `linux-x64-vulkan`. */
export function buildName(backend: Backend): string {
  const target = `${SYSTEM_NAMES[process.platform] ?? process.platform}-${process.arch}`;
  return backend === 'cpu' ? target : `${target}-${backend}`;
}

/** The folder of the package that code in `from` would import. Unlike `require.resolve`, it ignores export maps. */
export function findPackage(from: string, name: string): string | undefined {
  const searched = createRequire(join(from, 'package.json')).resolve.paths(name) ?? [];
  return searched.map((folder) => join(folder, name)).find((folder) => existsSync(join(folder, 'package.json')));
}

/** The folder that holds an engine's addon and libraries for a backend. */
export function findBinaries(engineFolder: string, backend: Backend): string | undefined {
  return binariesFolders(engineFolder, backend, '').find((folder) => existsSync(join(folder, ADDON_FILE)));
}

/** The folder with the CUDA backend for an older toolkit, which comes in a package of its own. */
export function findCudaFallback(engineFolder: string): string | undefined {
  return binariesFolders(engineFolder, 'cuda', '-ext')
    .map((folder) => join(folder, 'fallback'))
    .find((folder) => existsSync(folder));
}

export function findCudaBuilds(engineFolder: string): CudaBuild[] {
  return [
    { runtime: 13, folder: findBinaries(engineFolder, 'cuda') },
    { runtime: 12, folder: findCudaFallback(engineFolder) },
  ].flatMap(({ runtime, folder }) => (folder ? [{ runtime, folder }] : []));
}

function binariesFolders(engineFolder: string, backend: Backend, packageSuffix: string): string[] {
  const name = buildName(backend);
  const owners = [engineFolder];
  // Our build is no package, so stock binaries that happen to lie above it can't pass for its own.
  if (existsSync(join(engineFolder, 'package.json'))) {
    const prebuilt = findPackage(engineFolder, `@node-llama-cpp/${name}${packageSuffix}`);
    if (prebuilt) owners.push(prebuilt);
  }
  return owners.map((owner) => join(owner, 'bins', name));
}
