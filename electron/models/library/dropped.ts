import { open, stat } from 'node:fs/promises';
import { basename, extname, join } from 'node:path';
import { HeadroomError } from '../../contract/errors.ts';
import { isUnfinishedDownload, namesAModel } from '../file-names.ts';
import { type Found, inOllama } from './discover.ts';
import { filesUnder, isFolder } from './walk.ts';

/** Extensions that models come with. Such a file is refused with a reason, rather than taken for a document. */
const MODEL_EXTENSION = /\.(gguf([.-][\w-]+)?|ggml|safetensors|bin|pth?|ckpt|onnx)$/i;

async function startsAsGguf(path: string): Promise<boolean> {
  try {
    if (!(await stat(path)).isFile()) return false;
    await using file = await open(path);
    return (await file.read(Buffer.alloc(4), 0, 4, 0)).buffer.toString() === 'GGUF';
  } catch {
    return false;
  }
}

async function inDroppedFolder(folder: string): Promise<Found[]> {
  if (await isFolder(join(folder, 'manifests'))) {
    const ollamas = await inOllama(folder);
    if (ollamas.length > 0) return ollamas;
  }
  const files = await filesUnder(folder);
  const named = files.filter((path) => namesAModel(basename(path)));
  const unnamed = [];
  for (const path of files) {
    if (extname(path) === '' && !isUnfinishedDownload(basename(path)) && (await startsAsGguf(path))) unnamed.push(path);
  }
  const models = [...named, ...unnamed];
  // With no model in it, the other GGUF files are worth explaining.
  const paths = models.length > 0 ? models : files.filter((path) => /\.gguf/i.test(basename(path)));
  return paths.map((path) => ({ path, origin: 'added' }));
}

/** The files that a dropped path offers as models; none where it is something else. */
export async function modelsAt(path: string): Promise<Found[]> {
  if (await isFolder(path)) return inDroppedFolder(path);
  const isMeantAsModel = MODEL_EXTENSION.test(path) || isUnfinishedDownload(basename(path));
  return isMeantAsModel || (await startsAsGguf(path)) ? [{ path, origin: 'added' }] : [];
}

export function refuseUnfinished(path: string): void {
  if (!isUnfinishedDownload(basename(path))) return;
  throw new HeadroomError(
    'model-corrupt',
    `“${basename(path)}” is an unfinished download. Add it once it is complete.`,
  );
}
