import type { FoundGpu } from '../gpus.ts';
import type { Addon } from './addon.ts';

/** Stock knows only sums and can't choose a device, so its GPUs count as one. */
export function stockGpus(addon: Addon): FoundGpu[] {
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
