import { json } from 'node:stream/consumers';
import * as z from 'zod';
import { type HeadroomError, toFailure } from '../contract/errors.ts';
import type { DownloadProgress } from '../contract/models.ts';
import { Meter } from '../models/downloads/meter.ts';
import { transfer } from '../models/downloads/transfer.ts';
import { downloadFailed } from '../models/hub/failures.ts';
import type { Http } from '../models/hub/http.ts';
import type { PackFolder } from './pack-folder.ts';
import type { PackSeal } from './seal.ts';

const TRIES = 6;

const releaseSchema = z.object({
  assets: z.array(z.object({ name: z.string(), browser_download_url: z.url({ protocol: /^https?$/ }) })),
});

interface Options {
  signal: AbortSignal;
  onProgress: (progress: DownloadProgress) => void;
}

/** Goes on from where an earlier download stopped, and checks the whole against the seal. */
export async function downloadPack(http: Http, seal: PackSeal, folder: PackFolder, options: Options): Promise<void> {
  const { bytes, sha256 } = seal;
  using meter = new Meter(folder.downloadedBytes(), bytes, options.onProgress);
  try {
    const url = await findPack(http, seal, options.signal);
    await transfer(http, { url, bytes, sha256, validator: null }, folder.download, {
      tries: TRIES,
      signal: options.signal,
      onBytes: (reached) => meter.reach(reached),
      onWait: (reason) => meter.waitFor(reason),
    });
  } catch (error) {
    // The downloader words these two for models.
    const { cause } = toFailure(error);
    if (cause === 'model-corrupt')
      throw downloadFailed('The download has the wrong checksum, so Headroom discarded it.');
    throw cause === 'model-not-found' ? notPublished(seal) : error;
  }
}

async function findPack(http: Http, seal: PackSeal, signal: AbortSignal): Promise<string> {
  if (!seal.releasePage) throw notPublished(seal);
  const reply = await http.request(seal.releasePage, { signal });
  const page = await json(reply.chunks()).catch((error) =>
    error instanceof SyntaxError ? null : Promise.reject(error),
  );
  const release = releaseSchema.safeParse(page).data;
  const asset = release?.assets.find(({ name }) => name === seal.fileName);
  if (!asset) throw notPublished(seal);
  return asset.browser_download_url;
}

const notPublished = ({ fileName }: PackSeal): HeadroomError =>
  downloadFailed(`The release page has no ${fileName}. If you have that file, drop it on this window.`);
