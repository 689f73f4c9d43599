import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ADDON_FILE, CUDA_BACKEND_FILE, cudaLibraryFile } from '../binaries.ts';
import { readKernels } from '../fat-binary.ts';
import { type CudaBuild, rankCandidates, RUNTIME_VARIABLE } from '../protocol/cuda.ts';
import { isInstalled } from './libraries.ts';
import type { Loop } from './loop.ts';

/** Only the small library is looked for: loading cuBLAS takes long, and a backend without it just lists no card. */
export function hasRuntime({ runtime, folder }: CudaBuild): boolean {
  const library = cudaLibraryFile('cudart', runtime);
  return existsSync(join(folder, CUDA_BACKEND_FILE)) && (existsSync(join(folder, library)) || isInstalled(library));
}

/**
 * Loads the best CUDA backend, from where it lies, and the CPU's. A backend asks for libggml-base by name, and so
 * binds to the one that the addon has loaded. Returns the runtimes that can run here, the loaded one first.
 */
export function loadCuda(loop: Loop, builds: CudaBuild[], cpuBinaries: string): number[] {
  const candidates = builds
    .filter(hasRuntime)
    .map((build) => ({ ...build, kernels: readKernels(join(build.folder, CUDA_BACKEND_FILE)) }));
  const ranked = rankCandidates(candidates, loop.cudaCards(), Number(process.env[RUNTIME_VARIABLE]));

  let hasCpu = false;
  const loaded = ranked.findIndex(({ folder }) => {
    // Linux looks beside a library for those that it needs, and Windows doesn't.
    if (process.platform === 'win32') process.env.PATH = folder + delimiter + process.env.PATH;
    loop.loadBackends(folder);
    // A whole build of the engine brings the CPU's backends along.
    hasCpu ||= existsSync(join(folder, ADDON_FILE));
    return loop.gpus().length > 0;
  });
  if (!hasCpu) loop.loadBackends(cpuBinaries);
  return loaded < 0 ? [] : [...new Set(ranked.slice(loaded).map(({ runtime }) => runtime))];
}
