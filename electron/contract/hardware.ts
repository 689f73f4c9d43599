import type { Backend, Gpu, GpuBackend } from '../../native/protocol/hardware.ts';

export * from '../../native/protocol/hardware.ts';

export const BACKEND_NAMES: Record<Backend, string> = { cuda: 'CUDA', vulkan: 'Vulkan', metal: 'Metal', cpu: 'CPU' };

export interface Hardware {
  platform: string;
  arch: string;
  cpuName: string;
  /** Physical performance cores that this process may use; container limits count. */
  usableCores: number;
  ramTotalBytes: number;
  /** Free or reclaimable, within the container's limit. */
  ramAvailableBytes: number;
  gpus: Gpu[];
  /** Backends that crashed or hung when asked for their devices. */
  failedProbes: { backend: GpuBackend; message: string }[];
}
