import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { HeadroomError } from '../contract/errors.ts';
import { MIB } from '../contract/units.ts';
import { backUp, databasePath, findBackup } from './backups.ts';
import { isDamage, looksSound } from './damage.ts';
import { MIGRATIONS } from './migrations/index.ts';
import { transaction } from './transaction.ts';

export { restoreBackup } from './backups.ts';

const WRITE_WAIT_MS = 30_000;
const MIGRATION_WAIT_MS = 600_000;

export class DatabaseUnusable extends HeadroomError {
  readonly backupPath: string | null;

  constructor(problem: string, backupPath: string | null) {
    const offer = backupPath ? `An earlier backup is at ${backupPath}.` : 'There is no backup to go back to.';
    super('database-unusable', `${problem} Headroom has left it as it is. ${offer}`);
    this.backupPath = backupPath;
  }
}

/** Opens the data folder's database, up to date. The app and the command line may do so at the same time. */
export function openDatabase(home: string, migrations: readonly string[] = MIGRATIONS): DatabaseSync {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const path = databasePath(home);
  const db = new DatabaseSync(path, { timeout: WRITE_WAIT_MS });
  const refuse = (problem: string): DatabaseUnusable =>
    new DatabaseUnusable(`The database at ${path} ${problem}.`, findBackup(home, migrations.length));
  try {
    if (versionOf(db) > migrations.length) throw refuse('was saved by a newer version of Headroom');
    if (!looksSound(db, home)) throw refuse('is damaged');
    if (!isUpToDate(db, migrations)) migrate(db, home, migrations);
    db.exec(`PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = ${16 * MIB}`);
    return db;
  } catch (error) {
    db.close();
    throw isDamage(error) ? refuse('is damaged') : error;
  }
}

const versionOf = (db: DatabaseSync): number => Number(db.prepare('PRAGMA user_version').get()?.user_version);

/** A restored backup has every table, but not the write-ahead log. */
function isUpToDate(db: DatabaseSync, migrations: readonly string[]): boolean {
  return versionOf(db) === migrations.length && db.prepare('PRAGMA journal_mode').get()?.journal_mode === 'wal';
}

function migrate(db: DatabaseSync, home: string, migrations: readonly string[]): void {
  // Neither a backup nor a change of journal can be part of a transaction, so a second file holds the lock.
  mkdirSync(join(home, 'locks'), { recursive: true });
  using lock = new DatabaseSync(join(home, 'locks', 'migration'), { timeout: MIGRATION_WAIT_MS });
  lock.exec('BEGIN IMMEDIATE');

  const version = versionOf(db);
  const pending = migrations.slice(version);
  if (version > 0 && pending.length > 0) backUp(db, home, version);
  db.exec('PRAGMA journal_mode = WAL');
  transaction(db, () => {
    for (const sql of pending) db.exec(sql);
    db.exec(`PRAGMA user_version = ${version + pending.length}`);
  });
}
