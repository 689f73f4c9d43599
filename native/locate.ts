import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { RefusalError } from './protocol/errors.ts';
import { findBinaries, findCudaBuilds, findPackage } from './binaries.ts';
import { cachedEngineFolder, type EngineSource, readBuildFailure } from './cache.ts';
import { assumeManifest, type EngineInstall, type EngineManifest, MANIFEST_FILE } from './manifest.ts';

const NOT_BUILT =
  'Headroom is running the stock engine, because its own is not built yet. Run "npm start" to build it.';

/** The engine to run: `HEADROOM_ENGINE`, else the installer's or the cached patched one, else stock. It builds nothing. */
export function locateEngine(source: EngineSource): EngineInstall {
  const custom = source.env.HEADROOM_ENGINE?.trim();
  if (custom) return customEngine(resolve(custom));

  const bundled = join(source.root, 'engine');
  if (hasManifest(bundled)) return describe('patched', bundled);

  const cached = cachedEngineFolder(source);
  if (hasManifest(cached)) {
    // The CUDA backends are hundreds of megabytes, so they stay in their packages.
    return { ...describe('patched', cached), cudaBuilds: findCudaBuilds(stockFolder(source.root)) };
  }
  return { ...describe('stock', stockFolder(source.root)), notice: readBuildFailure(cached)?.notice ?? NOT_BUILT };
}

export function stockFolder(root: string): string {
  const folder = findPackage(root, 'node-llama-cpp');
  if (!folder) throw new RefusalError('invalid-input', 'Headroom has no engine. Install Headroom again.');
  return realpathSync(folder);
}

function customEngine(folder: string): EngineInstall {
  const refuse = (fault: string): RefusalError =>
    new RefusalError(
      'invalid-input',
      `HEADROOM_ENGINE names ${folder}, which ${fault}. Point it at an installed node-llama-cpp folder, or unset it.`,
    );
  if (!existsSync(folder)) throw refuse('does not exist');
  // A project that has installed the package is as clear as the package's own folder.
  const installed = join(folder, 'node_modules', 'node-llama-cpp');
  const engine = realpathSync(existsSync(installed) ? installed : folder);
  if (!hasManifest(engine) && !existsSync(releaseFile(engine))) throw refuse('is not node-llama-cpp');
  if (!findBinaries(engine, 'cpu') && !findBinaries(engine, 'metal')) throw refuse('has no binaries for this computer');
  return describe('custom', engine);
}

function describe(kind: EngineInstall['kind'], folder: string): EngineInstall {
  const cudaBuilds = findCudaBuilds(folder);
  if (hasManifest(folder)) {
    const { id, ...manifest } = readJson<EngineManifest & { id: string }>(join(folder, MANIFEST_FILE));
    return { kind, folder, id, manifest, cudaBuilds, notice: null };
  }
  const manifest = stockManifest(folder);
  return { kind, folder, id: `stock-${manifest.version}`, manifest, cudaBuilds, notice: null };
}

export function stockManifest(folder: string): EngineManifest {
  const { version } = readJson<{ version: string }>(join(folder, 'package.json'));
  return assumeManifest(version, readJson<{ release: string }>(releaseFile(folder)).release);
}

const hasManifest = (folder: string): boolean => existsSync(join(folder, MANIFEST_FILE));
const releaseFile = (folder: string): string => join(folder, 'llama', 'binariesGithubRelease.json');
const readJson = <T>(path: string): T => JSON.parse(readFileSync(path, 'utf8')) as T;
