import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { withLock } from '../../native/lock.ts';

/** Shared by every clone. Deleting it is always safe. */
export const CACHE_FOLDER = process.env.HEADROOM_TEST_CACHE ?? envPaths('headroom-tests', { suffix: '' }).cache;

/**
 * A folder that `fill` writes once for each `recipe`, however many processes ask at the same time.
 * It is filled in place, because conda's files hold their own path, and marked when it is whole.
 */
export async function cachedFolder(
  name: string,
  recipe: unknown,
  fill: (folder: string) => Promise<unknown>,
): Promise<string> {
  const id = `${name}-${createHash('sha256').update(JSON.stringify(recipe)).digest('hex').slice(0, 12)}`;
  const folder = join(CACHE_FOLDER, id);
  const mark = join(folder, '.complete');
  if (existsSync(mark)) return folder;

  await withLock(CACHE_FOLDER, id, async () => {
    if (existsSync(mark)) return;
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder);
    await fill(folder);
    await writeFile(mark, '');
  });
  return folder;
}
