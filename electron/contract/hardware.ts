export const GPU_BACKENDS = ['cuda', 'vulkan', 'metal'] as const;
export type GpuBackend = (typeof GPU_BACKENDS)[number];
export type Backend = GpuBackend | 'cpu';

export const BACKEND_NAMES: Record<Backend, string> = { cuda: 'CUDA', vulkan: 'Vulkan', metal: 'Metal', cpu: 'CPU' };

export interface Gpu {
  name: string;
  backend: GpuBackend;
  /** Position among this backend's devices. */
  index: number;
  totalBytes: number;
  freeBytes: number;
  sharesSystemMemory: boolean;
  isSoftware: boolean;
  /** Null where the system doesn't say. */
  drivesDisplay: boolean | null;
  driver: string | null;
}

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
