export const GPU_BACKENDS = ['cuda', 'vulkan', 'metal'] as const;
export type GpuBackend = (typeof GPU_BACKENDS)[number];
export type Backend = GpuBackend | 'cpu';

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
  /** The CUDA runtimes whose backends can run on it, the one in use first. */
  cudaRuntimes?: number[];
}
