export type EngineFeature =
  | 'tensor-placement'
  | 'device-choice'
  | 'output-limit'
  | 'thread-pool'
  | 'repack-switch'
  | 'lazy-tensors'
  | 'drafting';

export interface EngineManifest {
  /** node-llama-cpp's version. */
  version: string;
  llamaCppVersion: string;
  features: EngineFeature[];
  splitInputs: { limit: number; grows: boolean };
}

/** A node-llama-cpp folder that the model process can open. */
export interface EngineInstall {
  kind: 'patched' | 'stock' | 'custom';
  folder: string;
  /** Changes whenever the binaries do. */
  id: string;
  manifest: EngineManifest;
  /** Why this is the stock engine, and what to install. */
  notice: string | null;
}
