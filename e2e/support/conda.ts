import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cachedFolder } from './cache.ts';
import { requireLinux, Unavailable } from './need.ts';

/** Installs a conda-forge package into the cache, once, and returns its prefix. */
export async function condaPackage(name: string, version = ''): Promise<string> {
  const spec = name + version;
  requireLinux(name);
  try {
    const folder = await cachedFolder(name, spec, (into) =>
      promisify(execFile)('micromamba', [
        'create',
        '--yes',
        '--quiet',
        '--prefix',
        join(into, 'env'),
        '--channel',
        'conda-forge',
        spec,
      ]),
    );
    return join(folder, 'env');
  } catch (cause) {
    const advice =
      (cause as NodeJS.ErrnoException).code === 'ENOENT'
        ? 'Put micromamba on the PATH, and the tests install it.'
        : `micromamba could not install it: ${String(cause)}`;
    throw new Unavailable(`conda-forge's ${name}`, advice, { cause });
  }
}
