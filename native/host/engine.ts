import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Backend, GPU_BACKENDS, type GpuBackend } from '../protocol/hardware.ts';
import { ADDON_FILE, findBinaries, findCudaFallback } from '../binaries.ts';
import { stockManifest } from '../locate.ts';
import { MANIFEST_FILE, PATCHED_FEATURES, PATCHED_SPLIT_INPUTS } from '../manifest.ts';
import type { CoreAddon } from './core/addon.ts';
import { describeGpus } from './gpus.ts';
import type { Loop } from './loop.ts';
import type { Addon } from './stock/addon.ts';
import type { OpenedEngine } from '../protocol/calls.ts';

const DRIVER_LIBRARIES: Record<GpuBackend, Partial<Record<NodeJS.Platform, string>>> = {
  cuda: { linux: 'libcuda.so.1', win32: 'nvcuda.dll' },
  vulkan: { linux: 'libvulkan.so.1', win32: 'vulkan-1.dll' },
  metal: {},
};

export function listBackends(engineFolder: string): GpuBackend[] {
  return GPU_BACKENDS.filter((backend) => {
    const driver = DRIVER_LIBRARIES[backend][process.platform];
    return findBinaries(engineFolder, backend) && (!driver || isInstalled(driver));
  });
}

/** Asks the system's own loader. Node refuses the library afterwards for not being an addon, which proves it was found. */
function isInstalled(library: string): boolean {
  try {
    process.dlopen({ exports: {} }, library);
    return true;
  } catch (error) {
    return String(error).includes('did not self-register');
  }
}

export async function openEngine(
  engineFolder: string,
  backend: Backend,
): Promise<{ loop: Loop; opened: OpenedEngine }> {
  // Apple silicon has one build, for Metal and the CPU alike.
  const binaries =
    findBinaries(engineFolder, backend) ?? findBinaries(engineFolder, 'cpu') ?? findBinaries(engineFolder, 'metal');
  if (!binaries) throw new Error(`The engine has no binaries for ${process.platform} on ${process.arch}.`);
  // As node-llama-cpp does: residency sets would keep an idle model's memory wired.
  process.env.GGML_METAL_NO_RESIDENCY ??= '1';

  const addon = openAddon(binaries);
  const hasCore = 'startCore' in addon;
  const loop = hasCore
    ? (await import('./core/loop.ts')).coreLoop(addon)
    : (await import('./stock/loop.ts')).stockLoop(addon);
  loop.loadBackends(binaries);
  const fallback = backend === 'cuda' && findCudaFallback(engineFolder);
  if (fallback && loop.gpus().length === 0) loop.loadBackends(fallback);
  await loop.init();

  const gpus = backend === 'cpu' ? [] : describeGpus(loop.gpus(), backend);
  const patched = loop.splitInputLimit() === PATCHED_SPLIT_INPUTS;
  const isStock = !existsSync(join(engineFolder, MANIFEST_FILE));
  const features = hasCore ? PATCHED_FEATURES : isStock ? stockManifest(engineFolder).features : [];
  return { loop, opened: { backend: gpus.length > 0 ? backend : 'cpu', gpus, patched, features } };
}

export function openAddon(binaries: string): Addon | CoreAddon {
  const module = { exports: {} as Addon | CoreAddon };
  process.dlopen(module, join(binaries, ADDON_FILE));
  return module.exports;
}
