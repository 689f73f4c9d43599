import packageInfo from '../package.json' with { type: 'json' };
import type { CudaBuild } from './protocol/cuda.ts';

export type EngineFeature =
  | 'serving-core'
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
  cudaBuilds: CudaBuild[];
  /** Why this is the stock engine, and what to install. */
  notice: string | null;
}

export const MANIFEST_FILE = 'manifest.json';
/** node-llama-cpp's version, which only package.json names. */
export const PINNED_VERSION: string = packageInfo.dependencies['node-llama-cpp'];
export const STOCK_SPLIT_INPUTS = 30;
export const PATCHED_SPLIT_INPUTS = 128;

export const PATCHED_FEATURES: EngineFeature[] = [
  'serving-core',
  'tensor-placement',
  'device-choice',
  'output-limit',
  'thread-pool',
  'repack-switch',
  'lazy-tensors',
  'drafting',
];

/** What an engine without a manifest counts as. Only the pinned version is known to grow its split inputs. */
export function assumeManifest(version: string, llamaCppVersion: string): EngineManifest {
  const isPinned = version === PINNED_VERSION;
  return {
    version,
    llamaCppVersion,
    features: isPinned ? ['lazy-tensors', 'drafting'] : [],
    splitInputs: { limit: STOCK_SPLIT_INPUTS, grows: isPinned },
  };
}
