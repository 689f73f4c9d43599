import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const dist = join(root, 'dist');

/** For downloads that every clone on this computer can share. */
export const toolCache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'headroom-tools');
