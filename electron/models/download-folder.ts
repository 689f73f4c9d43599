import { mkdirSync } from 'node:fs';
import { access, constants } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { Core } from '../core.ts';
import { preference } from '../store/preference.ts';
import { explainDiskError } from './downloads/destination.ts';

export interface DownloadFolder {
  get(): string;
  /** Earlier downloads stay where they are. */
  choose(folder: string): Promise<void>;
}

export function createDownloadFolder({ db, home }: Pick<Core, 'db' | 'home'>): DownloadFolder {
  const chosen = preference(db, 'models.folder', z.string().nullable(), null);

  /** Only this one is made when absent: a chosen one may be on a drive that is unplugged. */
  function ownFolder(): string {
    const folder = join(home, 'models');
    mkdirSync(folder, { recursive: true });
    return folder;
  }

  return {
    get: () => chosen.get() ?? ownFolder(),
    async choose(folder) {
      await access(folder, constants.W_OK).catch((error: unknown) => {
        throw explainDiskError(error, folder);
      });
      chosen.set(folder);
    },
  };
}
