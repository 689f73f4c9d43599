import type { ByteSource } from '../gguf/cursor.ts';
import type { GgufHeader } from '../gguf/header.ts';
import { refuseOllamaOnly } from '../gguf/kind.ts';
import { isBadFile, joinHeaders, parseGguf } from '../gguf/parse.ts';
import { Interruption } from './failures.ts';
import type { Http } from './http.ts';
import type { RemoteFile } from './remote-model.ts';
import { type RetryOptions, withRetries } from './retry.ts';

const TRIES = 4;

export interface HeaderOptions extends Pick<RetryOptions, 'signal' | 'onWait'>, Pick<ByteSource, 'vocabularyBytes'> {}

async function readRange(
  http: Http,
  url: string,
  offset: number,
  length: number,
  signal?: AbortSignal,
): Promise<Buffer> {
  const reply = await http.request(url, { range: `${offset}-${offset + length - 1}`, signal });
  // A server that ignores ranges sends the file from its start, and is hung up on once it has sent enough.
  let position = reply.status === 206 ? offset : 0;
  const pieces: Buffer[] = [];
  for await (const chunk of reply.chunks()) {
    if (position + chunk.length > offset) pieces.push(chunk.subarray(Math.max(0, offset - position)));
    position += chunk.length;
    if (position > offset + length) break;
  }
  if (position < offset + length) throw new Interruption(`${new URL(url).host} sent less than it was asked for.`);
  return Buffer.concat(pieces, length);
}

async function readPart(source: ByteSource): Promise<GgufHeader> {
  try {
    return await parseGguf(source);
  } catch (error) {
    // A sibling's vocabulary had as many entries as this one, but other text.
    if (!source.vocabularyBytes?.size || !isBadFile(error)) throw error;
    return parseGguf({ ...source, vocabularyBytes: undefined });
  }
}

/** Reads a model's header from its server, without its weights. Every file's size must be known. */
export async function readRemoteHeader(
  http: Http,
  { name, files }: { name: string; files: readonly Pick<RemoteFile, 'url' | 'bytes'>[] },
  { vocabularyBytes, ...retry }: HeaderOptions = {},
): Promise<GgufHeader> {
  const headers: GgufHeader[] = [];
  for (const { url, bytes } of files) {
    const read = (offset: number, length: number): Promise<Buffer> =>
      withRetries(() => readRange(http, url, offset, length, retry.signal), { ...retry, tries: TRIES });
    headers.push(await readPart({ name, size: bytes!, read, vocabularyBytes }));
  }
  const header = joinHeaders(headers);
  refuseOllamaOnly(header, name);
  return header;
}
