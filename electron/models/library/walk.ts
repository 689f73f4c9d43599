import type { Dirent } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';

/** These keep a dropped home folder or drive from being searched for minutes. */
const MAX_DEPTH = 8;
const MAX_FOLDERS = 20_000;
const SKIPPED_FOLDER = /^(\..*|node_modules)$/;

/** A folder's entries in name order; none where it is absent or closed to us. */
export async function entriesOf(folder: string): Promise<Dirent[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  return entries.toSorted((a, b) => (a.name < b.name ? -1 : 1));
}

export async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => null))?.isDirectory() ?? false;
}

/** The files under a folder, nearest first. Links are followed, and each folder is entered once. */
export async function filesUnder(root: string): Promise<string[]> {
  const files: string[] = [];
  const entered = new Set<string>();
  const folders = [{ path: root, depth: 0 }];
  for (const folder of folders) {
    const real = await realpath(folder.path).catch(() => null);
    if (!real || entered.has(real)) continue;
    if (entered.add(real).size > MAX_FOLDERS) break;

    for (const entry of await entriesOf(folder.path)) {
      const path = join(folder.path, entry.name);
      if (!(entry.isSymbolicLink() ? await isFolder(path) : entry.isDirectory())) files.push(path);
      else if (folder.depth < MAX_DEPTH && !SKIPPED_FOLDER.test(entry.name))
        folders.push({ path, depth: folder.depth + 1 });
    }
  }
  return files;
}
