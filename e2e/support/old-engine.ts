import { exec } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { buildName } from '../../native/binaries.ts';
import { cachedFolder } from './cache.ts';
import { Unavailable } from './need.ts';

const VERSION = '3.19.1';

/** A stock node-llama-cpp that really aborts past 30 split inputs, as a folder for `HEADROOM_ENGINE`. */
export async function oldEngine(): Promise<string> {
  const names = ['node-llama-cpp', `@node-llama-cpp/${buildName('cpu')}`, `@node-llama-cpp/${buildName('vulkan')}`];
  const dependencies = Object.fromEntries(names.map((name) => [name, VERSION]));
  try {
    const folder = await cachedFolder('old-engine', dependencies, async (cwd) => {
      await writeFile(join(cwd, 'package.json'), JSON.stringify({ private: true, dependencies }));
      // The optional packages hold CUDA, which is most of the download.
      await promisify(exec)('npm install --prefix . --omit=optional --ignore-scripts --no-audit --no-fund', { cwd });
    });
    return join(folder, 'node_modules', 'node-llama-cpp');
  } catch (cause) {
    throw new Unavailable(`node-llama-cpp ${VERSION}`, `npm could not install it: ${String(cause)}`, { cause });
  }
}
