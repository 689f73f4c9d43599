import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { statesRoot } from './state-folder.ts';

/** A state that a model process has written, or is writing. */
export interface StateFile {
  path: string;
  /** The model's fingerprint. */
  model: string;
  owner: string;
  bytes: number;
  usedAtMs: number;
}

const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);

/** Of all models. Model processes add and remove files meanwhile. */
export async function listStateFiles(home: string): Promise<StateFile[]> {
  const files: StateFile[] = [];
  for (const folder of await namesIn(statesRoot(home))) {
    for (const name of await namesIn(join(statesRoot(home), folder))) {
      const path = join(statesRoot(home), folder, name);
      const stats = await stat(path).catch(() => null);
      const [[model = ''], [owner = '']] = [folder.split('-'), name.split('.')];
      if (stats?.isFile()) files.push({ path, model, owner, bytes: stats.size, usedAtMs: stats.mtimeMs });
    }
  }
  return files;
}

/** It goes on past a file that can't be removed, and then rejects. */
export async function removeStateFiles(files: StateFile[]): Promise<void> {
  const results = await Promise.allSettled(files.map(({ path }) => rm(path, { force: true })));
  const failed = results.find((result) => result.status === 'rejected');
  if (failed) throw failed.reason;
}
