import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import type { Core } from '../core.ts';
import { preference } from '../store/preference.ts';

export interface ApiKey {
  get(): string;
  replace(): void;
}

/** Kept in the database, not in secure storage, so that the window and the command line accept the same key. */
export function apiKey({ db }: Core): ApiKey {
  const saved = preference(db, 'api-key', z.string(), '');
  const replace = (): void => saved.set(`hr-${randomBytes(24).toString('hex')}`);
  return {
    replace,
    get() {
      if (!saved.get()) replace();
      return saved.get();
    },
  };
}
