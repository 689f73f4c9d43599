import { globSync, readFileSync } from 'node:fs';
import { release } from 'node:os';
import type { Gpu, GpuBackend } from '../protocol/hardware.ts';
import type { Addon, AddonGpu } from './stock/addon.ts';

const SOFTWARE_NAME = /llvmpipe|lavapipe|swiftshader|basic render/i;

export function listGpus(addon: Addon, backend: GpuBackend): Gpu[] {
  const found = addon.headroom?.gpus() ?? stockGpus(addon);
  return found.map((gpu, index) => {
    const isSoftware = gpu.isSoftware || SOFTWARE_NAME.test(gpu.name);
    return {
      name: gpu.name,
      backend,
      index,
      totalBytes: gpu.totalBytes,
      freeBytes: Math.min(gpu.freeBytes, gpu.totalBytes),
      sharesSystemMemory: gpu.isIntegrated || isSoftware || backend === 'metal',
      isSoftware,
      drivesDisplay: isSoftware ? false : drivesDisplay(gpu.pciAddress),
      // Metal is part of the system.
      driver: backend === 'metal' ? release() : gpu.driver || null,
    };
  });
}

/** Stock knows only sums and can't choose a device, so its GPUs count as one. */
function stockGpus(addon: Addon): AddonGpu[] {
  const { deviceNames } = addon.getGpuDeviceInfo();
  if (deviceNames.length === 0) return [];
  const { total, used, unifiedSize } = addon.getGpuVramInfo();
  const isIntegrated = unifiedSize >= total;
  // llama.cpp leaves an integrated GPU out where there is a discrete one.
  const totalBytes = isIntegrated ? total : total - unifiedSize;
  const freeBytes = Math.max(0, totalBytes - used);
  return [
    {
      name: deviceNames.join(' + '),
      totalBytes,
      freeBytes,
      isIntegrated,
      isSoftware: false,
      pciAddress: '',
      driver: '',
    },
  ];
}

/** Linux lists each card's connectors. A card whose driver lists none gives no answer. */
function drivesDisplay(pciAddress: string): boolean | null {
  if (process.platform !== 'linux' || !pciAddress) return null;
  const connectors = globSync(`/sys/bus/pci/devices/${pciAddress}/drm/card*/card*/status`);
  if (connectors.length === 0) return null;
  return connectors.some((status) => readFileSync(status, 'utf8').trim() === 'connected');
}
