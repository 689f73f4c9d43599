import type { ReasoningEffort, Sampling } from './request.ts';

export type CacheType = 'f16' | 'q8_0';

/** The most requests that one model works on at once. */
export const MAX_SLOTS = 4;
/** The states that each slot of a sliding-window or recurrent model keeps in RAM, to go back to. */
export const CHECKPOINTS_PER_SLOT = 1;

export interface ModelSource {
  /** The first part of the model. */
  modelPath: string;
  purpose: 'chat' | 'embedding';
  /** The single values of the file's header. */
  metadata: Record<string, string | number | boolean>;
}

/** What a plan decides. */
export interface LoadChoices {
  /** The GPUs to use, by `Gpu.index`, and each one's share of the offloaded layers. */
  devices: { index: number; share: number }[];
  gpuLayers: number;
  /** Regular expressions for tensors that stay in RAM although their layer is on the GPU. */
  tensorsInRam: string[];
  /** The tokens that all running requests hold together. */
  contextSize: number;
  /** How many requests may run at once. More than one needs the feature `serving-core`. */
  slots: number;
  batchSize: number;
  threads: number;
  flashAttention: 'auto' | 'off';
  cacheType: CacheType;
  mmap: boolean;
  /** Whether CPU weights are copied into the processor's fastest layout. */
  repack: boolean;
  /** Whether per-layer embeddings stay on disk until they are read. */
  lazyTensors: boolean;
  /** Whether to draft tokens from the prompt. */
  drafting: boolean;
}

export type LoadOptions = ModelSource & LoadChoices;

export interface MemoryUse {
  modelBytes: number;
  contextBytes: number;
  computeBytes: number;
}

export interface MemoryBreakdown {
  ram: MemoryUse;
  /** Summed over the devices. */
  vram: MemoryUse;
}

export interface ModelTraits {
  trainedContextSize: number;
  canToggleReasoning: boolean;
  reasonsByDefault: boolean;
  /** The levels that the template tells apart, lowest first. Empty where it has none. */
  reasoningEfforts: ReasoningEffort[];
  /** What answers use unless a chat says otherwise: the file's recommendation over Headroom's defaults. */
  sampling: Sampling;
}

export interface LoadedModel {
  traits: ModelTraits;
  /** What was really allocated. */
  memory: MemoryBreakdown;
}
