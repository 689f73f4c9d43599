import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { DatabaseSync } from 'node:sqlite';
import { HeadroomError } from '../contract/errors.ts';
import { MIB } from '../contract/units.ts';
import { databasePath } from './backups.ts';

/** Checking reads every page, so a larger file would slow each launch. */
const LARGEST_CHECKED_BYTES = 8 * MIB;
const SQLITE_CORRUPT = 11;
const SQLITE_NOTADB = 26;

/** While this file exists, a database of any size is checked in full. */
const suspicionPath = (home: string): string => join(home, 'check-database');

export function isDamage(error: unknown): boolean {
  const primaryCode = ((error as { errcode?: number } | null)?.errcode ?? 0) & 0xff;
  return primaryCode === SQLITE_CORRUPT || primaryCode === SQLITE_NOTADB;
}

export function looksSound(db: DatabaseSync, home: string): boolean {
  const isSuspect = existsSync(suspicionPath(home));
  const scope = isSuspect || statSync(databasePath(home)).size <= LARGEST_CHECKED_BYTES ? '1' : 'sqlite_schema';
  const isSound = db.prepare(`PRAGMA quick_check(${scope})`).get()?.quick_check === 'ok';
  if (isSound && isSuspect) rmSync(suspicionPath(home), { force: true });
  return isSound;
}

/** Puts damage met in use into words, and has the next launch look for it. Any other error comes back as it is. */
export function reportDamage(error: unknown, home: string): unknown {
  if (!isDamage(error)) return error;
  try {
    writeFileSync(suspicionPath(home), '');
  } catch (writeError) {
    console.error('The database could not be marked for checking.', writeError);
  }
  return new HeadroomError(
    'database-unusable',
    `Part of the database at ${databasePath(home)} is damaged. Start Headroom again to check it and get any backup.`,
  );
}
