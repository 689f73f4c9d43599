import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { api, utils } from '@electron-forge/core';
import type { PackSeal } from '../../electron/nvidia/seal.ts';
import { forgeConfig } from '../../forge.config.ts';
import { ensureEngine } from '../../native/build/ensure.ts';
import { ALL_TARGETS, build } from '../build/index.ts';
import type { ElectronRuntime } from '../lib/electron.ts';
import { root } from '../lib/paths.js';
import { zipRuntime } from './runtime-zip.ts';

/** Builds all that is stale, and packages the app into a folder under `outDir`, which it returns. */
export async function packageApp(
  outDir: string,
  runtime: ElectronRuntime,
  nvidiaPack?: PackSeal,
  env = process.env,
): Promise<string> {
  await build(ALL_TARGETS);
  const engine = await ensureEngine({ root, env: { ...env, HEADROOM_ENGINE: undefined }, required: true });
  const workFolder = join(outDir, '.work');
  const runtimeZipFolder = runtime.isOfficial ? undefined : join(workFolder, 'runtime');

  console.error('Packaging…');
  try {
    if (runtimeZipFolder) await zipRuntime(runtime.folder, runtimeZipFolder);
    utils.registerForgeConfigForDirectory(
      root,
      forgeConfig({ engineFolder: engine.folder, workFolder, runtimeZipFolder, nvidiaPack, env }),
    );
    const [result] = await api.package({ dir: root, outDir });
    if (!result) throw new Error('Forge packaged nothing.');
    return result.packagedPath;
  } finally {
    rmSync(workFolder, { recursive: true, force: true });
  }
}
