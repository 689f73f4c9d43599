import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** The Node 24 that the `node` package installed. */
export function ownNode() {
  const folder = dirname(createRequire(import.meta.url).resolve('node/package.json'));
  return realpathSync(join(folder, 'bin', process.platform === 'win32' ? 'node.exe' : 'node'));
}
