import { stat } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import { HeadroomError } from '../contract/errors.ts';
import type { LibraryModel } from '../contract/models.ts';
import type { LoadSettings } from '../contract/plan.ts';
import { type FetchingParts, pull, type PullOptions } from './fetching.ts';
import { inspectModelFile } from './gguf/model-file.ts';
import { discover } from './library/discover.ts';
import { refuseUnfinished } from './library/dropped.ts';
import { findByName } from './library/listing.ts';

const LOOKS_LIKE_A_PATH = /[\\/]|\.gguf$/i;

export interface NamedModel {
  path: string;
  name: string;
}

/** Permission to download a catalogue model, and the settings that it will be loaded with. */
export interface DownloadIfNeeded extends Pick<PullOptions, 'signal' | 'onProgress'> {
  settings?: LoadSettings;
  force?: boolean;
}

async function atPath(path: string, knownAs?: string): Promise<NamedModel> {
  try {
    const { parts, name } = await inspectModelFile(path, knownAs);
    return { path: parts[0]!, name };
  } catch (error) {
    refuseUnfinished(path);
    throw error;
  }
}

/** The saved list answers at once where it is still right. */
async function inLibrary({ library, env }: FetchingParts, name: string): Promise<LibraryModel | undefined> {
  const saved = findByName(library.get().models, name);
  if (saved && !saved.isMissing && !saved.problem && (await stat(saved.path).catch(() => null))) return saved;
  await library.scan();
  const { models } = library.get();
  const listed = findByName(models, name);
  if (listed) return listed;
  // Ollama has several tags for one file, and the list shows one of them.
  const tagged = findByName(await discover(env), name);
  return models.find(({ path }) => path === tagged?.path);
}

/** What a name on the command line means: a file, else a model in the library, else one in the catalogue. */
export async function resolveModel(
  parts: FetchingParts,
  nameOrPath: string,
  download?: DownloadIfNeeded,
): Promise<NamedModel> {
  const onDisk = await stat(nameOrPath).catch(() => null);
  if (onDisk?.isFile() || isAbsolute(nameOrPath)) return atPath(nameOrPath);

  const listed = await inLibrary(parts, nameOrPath);
  if (listed && !listed.isMissing && !listed.problem) return { path: listed.path, name: listed.name };

  // A download that is gone or damaged can be fetched again. Any other file's trouble is the user's to hear of.
  const entry = !listed || listed.origin === 'download' ? await parts.finder.entry(nameOrPath) : undefined;
  if (entry) {
    const copy = await parts.finder.copyOf(entry);
    if (copy) return copy;
    if (!download) {
      throw new HeadroomError(
        'model-not-found',
        `“${entry.name}” isn’t downloaded yet. Run: headroom pull "${entry.name}"`,
      );
    }
    return pull(parts, entry.name, { ...download, mustFit: download.force ? undefined : (download.settings ?? {}) });
  }

  // Reading it gives the reason why it can't be used.
  if (listed) return atPath(listed.path, listed.name);
  if (onDisk || LOOKS_LIKE_A_PATH.test(nameOrPath)) return atPath(nameOrPath);
  throw new HeadroomError(
    'model-not-found',
    `There is no file or model named “${nameOrPath}”. “headroom models” lists the names.`,
  );
}
