import { HeadroomError } from '../../contract/errors.ts';
import { FileChanged, Interruption } from '../hub/failures.ts';
import { countIn, type Http, type Reply } from '../hub/http.ts';
import { type RemoteFile, validatorOf } from '../hub/remote-model.ts';
import { type RetryOptions, withRetries } from '../hub/retry.ts';
import { PartialFile } from './partial-file.ts';

export interface TransferOptions extends Omit<RetryOptions, 'reached'> {
  onBytes: (bytes: number) => void;
}

/** Where a reply's body starts in the file, and how long the whole file is. */
function placeOf(reply: Reply): { start: number; totalBytes: number | undefined } {
  if (reply.status === 200) return { start: 0, totalBytes: countIn(reply.header('content-length')) };
  const [, start, total] = /^bytes (?:(\d+)-\d+|\*)\/(\d+|\*)$/.exec(reply.header('content-range') ?? '') ?? [];
  return { start: Number(start), totalBytes: countIn(total) };
}

function hasChanged(file: RemoteFile, reply: Reply): boolean {
  const differs = <T>(expected: T | null, actual: T | null | undefined): boolean =>
    expected !== null && actual != null && actual !== expected;
  return (
    differs(file.bytes, placeOf(reply).totalBytes) ||
    differs(file.sha256, reply.linked.sha256) ||
    differs(file.validator, validatorOf(reply))
  );
}

/** One request for the rest of the file. It starts at the file's own address, since a redirect's link expires. */
async function fetchRest(http: Http, file: RemoteFile, partial: PartialFile, options: TransferOptions): Promise<void> {
  if (partial.bytes === file.bytes) return;
  const { host } = new URL(file.url);
  const range = partial.bytes > 0 ? `${partial.bytes}-` : undefined;
  const reply = await http.request(file.url, { range, signal: options.signal });
  try {
    if (hasChanged(file, reply)) throw new FileChanged();
    const { start, totalBytes = file.bytes } = placeOf(reply);
    // A server that ignores ranges sends the whole file again.
    if (start !== partial.bytes) await partial.empty();
    if (start !== partial.bytes) throw new Interruption(`${host} sent the wrong part of the file.`);

    options.onBytes(partial.bytes);
    for await (const chunk of reply.chunks()) {
      if (partial.bytes + chunk.length > (totalBytes ?? Infinity)) throw new FileChanged();
      await partial.append(chunk);
      options.onBytes(partial.bytes);
    }
    if (partial.bytes < (totalBytes ?? 0)) throw new Interruption(`The connection to ${host} was cut.`);
  } finally {
    reply.discard();
    await partial.flush();
  }
}

/** Completes the file at `path`, from wherever an earlier run left it, and checks its hash where that is known. */
export async function transfer(http: Http, file: RemoteFile, path: string, options: TransferOptions): Promise<void> {
  await using partial = await PartialFile.open(path);
  await partial.readExisting(options.signal);
  if (partial.bytes > (file.bytes ?? Infinity)) await partial.empty();

  // A file that was joined from pieces gets a second chance in one piece: what lay on the disk may have been bad.
  for (let chance = 1; ; chance++) {
    let wasJoined = false;
    const attempt = (): Promise<void> => {
      wasJoined = partial.bytes > 0;
      return fetchRest(http, file, partial, options);
    };
    await withRetries(attempt, { ...options, reached: () => partial.bytes });
    options.onBytes(partial.bytes);
    if (file.sha256 === null || partial.sha256() === file.sha256) return;

    const mismatch = `The download’s SHA-256 checksum is ${partial.sha256()}, not the expected ${file.sha256}.`;
    await partial.empty();
    if (!wasJoined || chance === 2) throw new HeadroomError('model-corrupt', `${mismatch} Headroom has discarded it.`);
  }
}
