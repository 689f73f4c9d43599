// Which of the engine's CUDA backends can run on a computer. Versions are in NVIDIA's form: 13010 is CUDA 13.1,
// and the compute capability 86 is 8.6.

/** Names the runtime whose backend is tried first. A remedy sets it. */
export const RUNTIME_VARIABLE = 'HEADROOM_CUDA_RUNTIME';

export interface CudaBuild {
  /** The major version of the runtime and the cuBLAS that it links. */
  runtime: number;
  folder: string;
}

export interface CudaCards {
  /** The newest CUDA that the driver supports. */
  driverVersion: number;
  capabilities: number[];
}

/** What a backend holds. */
export interface Kernels {
  /** Machine code, for these capabilities. */
  native: number[];
  /** Code that the driver compiles, for these capabilities and all later ones. */
  ptx: number[];
  /** The oldest driver that reads that code. */
  ptxDriverVersion: number;
}

export interface Candidate {
  runtime: number;
  kernels: Kernels;
}

const MIB = 2 ** 20;

/**
 * What the driver takes of a card for each process, before it can say what is free. It grows with the chip: an H100's
 * is the upper bound. An error here moves no layer, since the probe adds what the planner subtracts.
 */
export const contextBytes = (cardBytes: number): number =>
  Math.round(Math.min(Math.max(cardBytes / 60, 128 * MIB), 520 * MIB));

const generation = (capability: number): number => Math.floor(capability / 10);

const isNative = ({ native }: Kernels, capability: number): boolean =>
  native.some((built) => generation(built) === generation(capability) && built <= capability);

/** ggml lists every card and aborts in the first kernel that one of them lacks, so all have to be served. */
export function runsOn({ runtime, kernels }: Candidate, { driverVersion, capabilities }: CudaCards): boolean {
  const compiles = (capability: number): boolean =>
    driverVersion >= kernels.ptxDriverVersion && kernels.ptx.some((built) => built <= capability);
  return (
    driverVersion >= runtime * 1000 &&
    capabilities.length > 0 &&
    capabilities.every((capability) => isNative(kernels, capability) || compiles(capability))
  );
}

/** Those that run, best first: the preferred runtime, then one that needs no compiling, then the newer. */
export function rankCandidates<T extends Candidate>(candidates: T[], cards: CudaCards | null, preferred?: number): T[] {
  const isReady = ({ kernels }: T): boolean => cards?.capabilities.every((card) => isNative(kernels, card)) ?? false;
  const rank = (candidate: T): number => 2 * Number(candidate.runtime === preferred) + Number(isReady(candidate));
  return candidates
    .filter((candidate) => !cards || runsOn(candidate, cards))
    .toSorted((a, b) => rank(b) - rank(a) || b.runtime - a.runtime);
}
