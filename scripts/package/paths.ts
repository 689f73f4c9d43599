import { join } from 'node:path';
import { root } from '../lib/paths.js';

/** Without its extension, which depends on the system. */
export const ICON = join(root, 'assets', 'icon');

export function packagingFile(name: string): string {
  return join(import.meta.dirname, 'files', name);
}
