import { join } from 'node:path';
import packageInfo from '../../package.json' with { type: 'json' };
import { root } from '../lib/paths.js';

/** Without its extension, which depends on the system. */
export const ICON = join(root, 'assets', 'icon');

const SYSTEM = process.platform === 'darwin' ? 'mac' : process.platform === 'win32' ? 'windows' : 'linux';
/** How the files of a release are named. */
export const RELEASE_STEM = `Headroom-${packageInfo.version}-${SYSTEM}-${process.arch}`;

export function packagingFile(name: string): string {
  return join(import.meta.dirname, 'files', name);
}
