/**
 * The part of node-llama-cpp's native addon that Headroom calls; the package describes all of it in
 * `dist/bindings/AddonTypes.d.ts`. What is marked as patched comes from `native/patches`: stock lacks
 * those functions and ignores those options.
 */
import type { MemoryBreakdown } from '../../protocol/load.ts';
import type { Renderer } from './template.ts';

export interface Addon {
  AddonModel: new (path: string, options: ModelOptions) => AddonModel;
  AddonContext: new (model: AddonModel, options: ContextOptions) => AddonContext;
  AddonContextSequenceCheckpoint: new () => AddonCheckpoint;
  AddonGrammar: new (gbnf: string) => AddonGrammar;
  AddonGrammarEvaluationState: new (model: AddonModel, grammar: AddonGrammar) => AddonGrammarState;
  AddonSampler: {
    new (model: AddonModel): AddonSampler;
    canBeNextTokenForGrammarEvaluationState(state: AddonGrammarState, token: number): boolean;
    acceptGrammarEvaluationStateToken(state: AddonGrammarState, token: number): void;
  };
  AddonJinjaRenderer?: new (template: string) => Renderer;
  init(): Promise<void>;
  loadBackends(folder: string): void;
  setLoggerLogLevel(level: number): void;
  getGpuDeviceInfo(): { deviceNames: string[] };
  getGpuVramInfo(): { total: number; used: number; unifiedSize: number };
  /** Patched. */
  headroom?: Additions;
}

export interface Additions {
  /** The limit that is compiled into the loaded libggml-base; 0 where that library is stock. */
  splitInputLimit(): number;
  gpus(): AddonGpu[];
  memory(context: AddonContext): MemoryBreakdown;
  /** Bytes a second that a matrix-vector product reads on a GPU, or with -1 on the CPU. */
  measureBandwidth(gpuIndex: number, threads: number): number;
  /** `decodeBatch` on this thread. On a GPU it returns early, and sampling waits for the result. */
  decodeNow(context: AddonContext): void;
  /** `sampleToken` on this thread. */
  sampleNow(context: AddonContext, output: number, sampler: AddonSampler): number;
  /** Makes the running `decodeBatch` reject at the next operation that the CPU computes. */
  interrupt(context: AddonContext): void;
  /** On Linux, has the kernel end this process with its parent, which works even while it is frozen. */
  dieWithParent(): void;
}

export interface AddonGpu {
  name: string;
  totalBytes: number;
  freeBytes: number;
  isIntegrated: boolean;
  isSoftware: boolean;
  /** Empty where unknown, as is `driver`. */
  pciAddress: string;
  driver: string;
}

export interface ModelOptions {
  gpuLayers: number;
  useMmap: boolean;
  lazyMode: boolean;
  noAlloc: boolean;
  onLoadProgress?: (ratio: number) => void;
  /** Patched, as are the two below. */
  devices: { index: number; share: number }[];
  tensorsInRam: string[];
  repack: boolean;
}

export interface ContextOptions {
  contextSize: number;
  batchSize: number;
  threads: number;
  embeddings: boolean;
  flashAttention: 'auto' | false;
  kvCacheKeyType: number;
  kvCacheValueType: number;
  /** Patched. The most logits that one batch asks for; 0 is one for each token. */
  maxOutputs: number;
}

interface Allocation {
  /** False where it failed; the reason is in the log. */
  init(): Promise<boolean>;
  dispose(): Promise<void>;
  getMemoryBreakdown(): { cpuRam: number; gpuVram: number };
}

/** Token getters answer -1 where the model has no such token. */
export interface AddonModel extends Allocation {
  tokenize(text: string, parseSpecial: boolean): Uint32Array;
  detokenize(tokens: Uint32Array, renderSpecial: boolean): string;
  getTokenString(token: number): string;
  getTokenAttributes(token: number): number;
  getVocabularyType(): number;
  getTrainContextSize(): number;
  isEogToken(token: number): boolean;
  tokenBos(): number;
  tokenEos(): number;
  sepToken(): number;
  shouldPrependBosToken(): boolean;
  shouldAppendEosToken(): boolean;
}

export interface AddonContext extends Allocation {
  initBatch(size: number): void;
  addToBatch(sequence: number, position: number, tokens: Uint32Array, outputs: Uint32Array): Uint32Array;
  decodeBatch(): Promise<void>;
  sampleToken(output: number, sampler: AddonSampler): Promise<number>;
  /** The list alternates tokens and their probabilities, likeliest first. */
  sampleToken(output: number, sampler: AddonSampler, withProbabilities: true): Promise<[number, number[] | undefined]>;
  getEmbedding(tokenCount: number): Float64Array;
  disposeSequence(sequence: number): void;
  removeTokenCellsFromSequence(sequence: number, from: number, to: number): boolean;
  getSequenceKvCacheMinPosition(sequence: number): number;
  restoreCheckpoint(checkpoint: AddonCheckpoint, lastPosition: number): Promise<boolean>;
}

export interface AddonCheckpoint {
  init(context: AddonContext, sequence: number): Promise<void>;
  dispose(): void;
}

export interface SamplerConfig {
  temperature: number;
  topK: number;
  topP: number;
  minP: number;
  seed: number;
  repeatPenalty?: number;
  repeatPenaltyMaxTokens?: number;
  repeatPenaltyTokens?: Uint32Array;
  repeatPenaltyPresencePenalty?: number;
  repeatPenaltyFrequencyPenalty?: number;
  grammarEvaluationState?: AddonGrammarState;
}

export interface AddonSampler {
  applyConfig(config: SamplerConfig): void;
  dispose(): void;
}

export type AddonGrammar = { readonly brand: 'grammar' };
export type AddonGrammarState = { readonly brand: 'grammar state' };
