import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = resolve(fileURLToPath(import.meta.url), '../../..');
export const dist = join(root, 'dist');
export const cloneCache = join(root, 'node_modules', '.cache');

/** For downloads that every clone on this computer can share. */
export const toolCache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'headroom-tools');
