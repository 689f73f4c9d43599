import type { DownloadStart, LibraryModel } from '../contract/models.ts';
import type { Core } from '../core.ts';
import type { EngineApi } from '../engine/engine-api.ts';
import { createDownloadFolder, type DownloadFolder } from './download-folder.ts';
import { Downloader } from './downloads/downloader.ts';
import { DownloadQueue } from './downloads/queue.ts';
import { enqueue, pull, type Pulled, type PullOptions } from './fetching.ts';
import { Finder } from './finder.ts';
import { Http } from './hub/http.ts';
import { findToken } from './hub/token.ts';
import { type Added, Library } from './library/library.ts';
import { type DownloadIfNeeded, type NamedModel, resolveModel } from './resolve.ts';

/** The API lists the library for every request, and needn't search the disk each time. */
const LIST_MAX_AGE_MS = 5000;

/** The library, the catalogue and downloads. Nothing here uses the network until it is asked to. */
export interface Models {
  http: Http;
  library: Library;
  finder: Finder;
  queue: DownloadQueue;
  folder: DownloadFolder;
  /** The chat and embedding models that can be loaded now. */
  list(): Promise<LibraryModel[]>;
  /** A path, or a name in the library. With `download`, a catalogue name is fetched first. */
  resolve(nameOrPath: string, download?: DownloadIfNeeded): Promise<NamedModel>;
  /** Takes dropped files and folders into the library, where they lie. */
  add(paths: readonly string[]): Promise<Added>;
  pull(source: string, options: PullOptions): Promise<Pulled>;
  enqueue(source: string, force?: boolean, signal?: AbortSignal): Promise<DownloadStart>;
  close(): Promise<void>;
}

export function createModels(core: Omit<Core, 'runtime'>, engine: Pick<EngineApi, 'planningInput'>): Models {
  const folder = createDownloadFolder(core);
  const http = new Http({ env: core.env, token: () => findToken(core) });
  const library = new Library(core, folder.get);
  const finder = new Finder(core.env, http, library, engine);
  const downloader = new Downloader(core.home, http, library);
  const queue = new DownloadQueue({
    db: core.db,
    downloader,
    folder: folder.get,
    relocate: (source, signal) => finder.locate(source, { signal }),
  });
  const parts = { env: core.env, http, library, finder, downloader, queue, folder };

  return {
    http,
    library,
    finder,
    queue,
    folder,
    async list() {
      await library.scan(LIST_MAX_AGE_MS);
      return library.get().models.filter((model) => !model.isMissing && !model.problem);
    },
    resolve: (nameOrPath, download) => resolveModel(parts, nameOrPath, download),
    add: (paths) => library.add(paths),
    pull: (source, options) => pull(parts, source, options),
    enqueue: (source, force, signal) => enqueue(parts, source, force, signal),
    async close() {
      await Promise.all([queue.close(), library.close()]);
      await http.close();
    },
  };
}
