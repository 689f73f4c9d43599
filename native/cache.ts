import { createHash } from 'node:crypto';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { PATCHED_FEATURES, PATCHED_SPLIT_INPUTS, PINNED_VERSION } from './manifest.ts';

/** Raise it when a change to the build's own code changes what it makes. */
const RECIPE_VERSION = 2;

export interface EngineSource {
  /** Headroom's package folder. */
  root: string;
  env: Record<string, string | undefined>;
}

/** Why the last build made no engine, and a fingerprint of the tools that it had. */
export interface BuildFailure {
  notice: string;
  tools: string;
}

/** Whether the engine's folder holds the CUDA backends itself, as an installer with CUDA needs. */
export const wantsCuda = ({ env }: EngineSource): boolean => env.HEADROOM_CUDA === '1';
export const failureFile = (engineFolder: string): string => `${engineFolder}.failed.json`;

/** Where the engine built from these patches lies. Its name is a hash of the inputs, so checkouts share a build. */
export function cachedEngineFolder(source: EngineSource): string {
  const settings = [RECIPE_VERSION, PINNED_VERSION, PATCHED_SPLIT_INPUTS, PATCHED_FEATURES, wantsCuda(source)];
  const hash = createHash('sha256').update(JSON.stringify([process.platform, process.arch, ...settings]));
  for (const file of ownSources(source.root)) hash.update(readFileSync(join(source.root, 'native', file)));
  const cache = source.env.HEADROOM_ENGINE_CACHE || join(envPaths('headroom', { suffix: '' }).cache, 'engines');
  return join(cache, hash.digest('hex').slice(0, 16));
}

/** Our own patches and C++, in the order of their names, as paths from `native`. */
export function ownSources(root: string): string[] {
  return globSync(['patches/*.patch', 'addon/**/*.{cpp,h}'], { cwd: join(root, 'native') }).sort();
}

export function readBuildFailure(engineFolder: string): BuildFailure | undefined {
  try {
    return JSON.parse(readFileSync(failureFile(engineFolder), 'utf8')) as BuildFailure;
  } catch {
    return undefined;
  }
}
