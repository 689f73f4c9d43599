// The part of node-llama-cpp's native addon that Headroom calls. The package describes all of it in
// `dist/bindings/AddonTypes.d.ts`.
import type { Tokenizer } from '../chat/vocabulary.ts';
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
  getGpuDeviceInfo(): { deviceNames: string[] };
  getGpuVramInfo(): { total: number; used: number; unifiedSize: number };
}

export interface ModelOptions {
  gpuLayers: number;
  useMmap: boolean;
  lazyMode: boolean;
  noAlloc: boolean;
  onLoadProgress?: (ratio: number) => void;
}

export interface ContextOptions {
  contextSize: number;
  batchSize: number;
  threads: number;
  embeddings: boolean;
  flashAttention: 'auto' | false;
  kvCacheKeyType: number;
  kvCacheValueType: number;
}

interface Allocation {
  /** False where it failed; the reason is in the log. */
  init(): Promise<boolean>;
  dispose(): Promise<void>;
  getMemoryBreakdown(): { cpuRam: number; gpuVram: number };
}

export interface AddonModel extends Allocation, Tokenizer {
  getTrainContextSize(): number;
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
