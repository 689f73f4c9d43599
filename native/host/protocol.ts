import type { AnswerPart, AnswerRequest, AnswerSummary, ContextUse } from '../../electron/contract/answer.ts';
import type { ModelTraits } from '../../electron/contract/engine.ts';
import type { Failure } from '../../electron/contract/errors.ts';
import type { Backend, Gpu, GpuBackend } from '../../electron/contract/hardware.ts';
import type { EngineFeature } from '../manifest.ts';

export type CacheType = 'f16' | 'q8_0';

export interface LoadOptions {
  /** The first part of the model. */
  modelPath: string;
  /** The GPUs to use, by `Gpu.index`, and each one's share of the offloaded layers. */
  devices: { index: number; share: number }[];
  gpuLayers: number;
  /** Regular expressions for tensors that stay in RAM although their layer is on the GPU. */
  tensorsInRam: string[];
  contextSize: number;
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
  purpose: 'chat' | 'embedding';
}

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

export interface OpenedEngine {
  /** What really started, which may not be what was asked for. */
  backend: Backend;
  gpus: Gpu[];
  /** Read from the loaded binaries, not from the manifest: stock loads silently in our engine's place. */
  patched: boolean;
  features: EngineFeature[];
}

export interface LoadedModel {
  traits: ModelTraits;
  /** What was really allocated. */
  memory: MemoryBreakdown;
}

export type HostAnswer = Omit<AnswerSummary, 'peakRssMiB'>;

/** A fault of the request, such as a prompt that can't fit. Any thrown error counts as the engine's. */
export type Refusal = { refused: Failure };

/** How the message of a refusal starts, where the fault is in one of these fields. */
export const SCHEMA_REFUSALS = {
  tools: "A tool's parameters can't be enforced.",
  jsonSchema: "The JSON schema can't be enforced.",
};

/**
 * What the model process offers, over birpc on Node's IPC channel. `open` comes first, once.
 * One call runs at a time, `stop` and `countTokens` aside.
 */
export interface HostCalls {
  open(options: { engineFolder: string; backend: Backend; threads: number }): Promise<OpenedEngine>;
  /** The backends that this engine has binaries for and this computer has drivers for, best first. Needs no `open`. */
  backends(engineFolder: string): Promise<GpuBackend[]>;
  /** A dry run that allocates nothing. It may abort the process. */
  measure(options: LoadOptions): Promise<MemoryBreakdown>;
  /** Bytes a second that generation can read, from RAM and the best real GPU. It allocates 144 MiB of RAM. */
  measureBandwidth(): Promise<{ ram: number; vram: number | null }>;
  load(options: LoadOptions): Promise<LoadedModel>;
  /** The request's whole prompt in tokens, through the model's template. */
  countPrompt(request: AnswerRequest): Promise<number | Refusal>;
  countTokens(texts: string[]): Promise<number[]>;
  answer(request: AnswerRequest): Promise<HostAnswer | Refusal>;
  /** Ends the running `answer`, which resolves with the stop reason `stopped`. */
  stop(): Promise<void>;
  embed(texts: string[]): Promise<{ vectors: number[][]; tokens: number } | Refusal>;
  /** The likeliest next tokens and their probabilities, with the prompt evaluated from scratch as `answer` would. */
  nextTokens(request: AnswerRequest): Promise<[token: number, probability: number][] | Refusal>;
  /** Times a prompt of that many tokens and a fixed number of generated ones, without drafting or a saved state. */
  time(options: {
    promptTokens: number;
    tokens: number;
  }): Promise<{ tokensPerSecond: number; promptTokensPerSecond: number }>;
}

export type HostEvent =
  | { type: 'loading'; ratio: number }
  /** The weights are in and the first graph is about to run. */
  | { type: 'warmup' }
  | { type: 'context'; use: ContextUse }
  | { type: 'reading'; ratio: number }
  /** `tokens` counts those generated since the last such event; the text may be empty. */
  | { type: 'part'; part: AnswerPart; tokens: number }
  /** Sent a few times a second, from the start. `cpuMs` counts all threads. */
  | { type: 'usage'; residentBytes: number; peakResidentBytes: number; cpuMs: number };

export interface OwnerCalls {
  report(event: HostEvent): void;
}
