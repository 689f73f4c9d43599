import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Backend, GPU_BACKENDS, type GpuBackend } from '../protocol/hardware.ts';
import { ADDON_FILE, findBinaries, findCudaFallback } from '../binaries.ts';
import { stockManifest } from '../locate.ts';
import { MANIFEST_FILE, PATCHED_FEATURES, PATCHED_SPLIT_INPUTS } from '../manifest.ts';
import type { Addon } from './stock/addon.ts';
import { listGpus } from './gpus.ts';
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
): Promise<{ addon: Addon; opened: OpenedEngine }> {
  // Apple silicon has one build, for Metal and the CPU alike.
  const binaries =
    findBinaries(engineFolder, backend) ?? findBinaries(engineFolder, 'cpu') ?? findBinaries(engineFolder, 'metal');
  if (!binaries) throw new Error(`The engine has no binaries for ${process.platform} on ${process.arch}.`);
  // As node-llama-cpp does: residency sets would keep an idle model's memory wired.
  process.env.GGML_METAL_NO_RESIDENCY ??= '1';

  const module = { exports: {} as Addon };
  process.dlopen(module, join(binaries, ADDON_FILE));
  const addon = module.exports;
  addon.headroom?.dieWithParent();
  addon.loadBackends(binaries);
  const fallback = backend === 'cuda' && findCudaFallback(engineFolder);
  if (fallback && addon.getGpuDeviceInfo().deviceNames.length === 0) addon.loadBackends(fallback);
  await addon.init();

  const gpus = backend === 'cpu' ? [] : listGpus(addon, backend);
  const patched = addon.headroom?.splitInputLimit() === PATCHED_SPLIT_INPUTS;
  const isStock = !existsSync(join(engineFolder, MANIFEST_FILE));
  const features = addon.headroom ? PATCHED_FEATURES : isStock ? stockManifest(engineFolder).features : [];
  return { addon, opened: { backend: gpus.length > 0 ? backend : 'cpu', gpus, patched, features } };
}
