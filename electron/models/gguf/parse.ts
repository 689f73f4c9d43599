import { HeadroomError, toFailure } from '../../contract/errors.ts';
import { formatBytes } from '../../contract/units.ts';
import { type ByteSource, Cursor, HeaderAbsurd, HeaderCut } from './cursor.ts';
import { describeForeignFile } from './foreign.ts';
import type { GgufHeader, GgufTensor } from './header.ts';
import { TENSOR_TYPES } from './tensor-types.ts';
import { readLength, readText, readValue } from './values.ts';

const MAGIC = 'GGUF';
const SUPPORTED_VERSIONS = [2, 3];
const SIGNATURE_BYTES = 256;
const DEFAULT_ALIGNMENT = 32;
const MAX_DIMENSIONS = 4;
const MAX_KEYS = 10_000;
const MAX_TENSORS = 100_000;
const MAX_NAME_BYTES = 65_535;
/** Forks of llama.cpp number their own types below this; above it, the number is damage. */
const MAX_TENSOR_TYPE = 1024;

export const corrupt = (name: string, problem: string): HeadroomError =>
  new HeadroomError('model-corrupt', `“${name}” ${problem}`);

export const unsupported = (name: string, problem: string): HeadroomError =>
  new HeadroomError('model-unsupported', `“${name}” ${problem}`);

/** Whether a failure lies in the file itself, so that trying it again is of no use. */
export const isBadFile = (error: unknown): boolean =>
  ['model-corrupt', 'model-unsupported', 'not-a-chat-model'].includes(toFailure(error).cause);

async function checkMagic(cursor: Cursor, { name, size }: ByteSource): Promise<void> {
  if (size === 0) throw corrupt(name, 'is empty. Download it again.');
  const length = Math.min(size, SIGNATURE_BYTES);
  await cursor.load(length);
  const start = cursor.take(0, (bytes) => bytes.subarray(0, length));
  if (MAGIC.startsWith(start.toString('latin1', 0, MAGIC.length))) return cursor.skip(MAGIC.length);

  const instead = describeForeignFile(start);
  throw corrupt(name, `is not a GGUF model.${instead ? ` It is ${instead}.` : ''} Download the model’s GGUF file.`);
}

function checkVersion(version: number, name: string): void {
  if (SUPPORTED_VERSIONS.includes(version)) return;
  if (SUPPORTED_VERSIONS.includes(version / 2 ** 24)) {
    throw unsupported(name, 'was made for big-endian computers. Download the ordinary GGUF file.');
  }
  if (version === 0 || version > 255) throw new HeaderAbsurd(`claims version ${version}`);
  throw unsupported(name, `is in GGUF version ${version}, and the engine reads versions 2 and 3.`);
}

async function readName(cursor: Cursor): Promise<string> {
  const length = await readLength(cursor);
  if (length === 0 || length > MAX_NAME_BYTES) throw new HeaderAbsurd(`has a name of ${length} bytes`);
  return readText(cursor, length);
}

async function readMetadata(cursor: Cursor, count: number): Promise<GgufHeader['metadata']> {
  const entries = [];
  while (entries.length < count) {
    const key = await readName(cursor);
    entries.push([key, await readValue(cursor, key)] as const);
  }
  return Object.fromEntries(entries);
}

async function readTensor(cursor: Cursor, fileName: string): Promise<{ tensor: GgufTensor; offset: number }> {
  const name = await readName(cursor);
  await cursor.load(4);
  const dimensions = cursor.uint32();
  if (dimensions > MAX_DIMENSIONS) throw new HeaderAbsurd(`has a tensor with ${dimensions} dimensions`);
  await cursor.load(dimensions * 8 + 12);
  const dims = Array.from({ length: dimensions }, () => cursor.uint64());
  const type = cursor.uint32();
  const offset = cursor.uint64();

  const layout = TENSOR_TYPES[type];
  if (type > MAX_TENSOR_TYPE) throw new HeaderAbsurd(`has a tensor of type ${type}`);
  if (!layout) {
    throw unsupported(
      fileName,
      `stores its weights in a way that the engine can’t read (tensor type ${type}). Choose another quantisation, such as Q4_K_M.`,
    );
  }
  const bytes = (dims.reduce((product, size) => product * size, 1) / layout.blockElements) * layout.blockBytes;
  if ((dims[0] ?? 1) % layout.blockElements !== 0 || !Number.isSafeInteger(offset + bytes)) {
    throw new HeaderAbsurd('has a tensor of an impossible size');
  }
  return { tensor: { name, dims, type, bytes }, offset };
}

function alignmentOf(metadata: GgufHeader['metadata']): number {
  const alignment = metadata['general.alignment'] ?? DEFAULT_ALIGNMENT;
  if (typeof alignment === 'number' && alignment >= 1 && Number.isInteger(Math.log2(alignment))) return alignment;
  throw new HeaderAbsurd('has an alignment that is no power of two');
}

async function readHeader(source: ByteSource): Promise<GgufHeader> {
  const cursor = new Cursor(source);
  await checkMagic(cursor, source);
  await cursor.load(4);
  checkVersion(cursor.uint32(), source.name);
  const tensorCount = await readLength(cursor);
  const keyCount = await readLength(cursor);
  if (tensorCount > MAX_TENSORS) throw new HeaderAbsurd('claims more tensors than any model has');
  if (keyCount > MAX_KEYS) throw new HeaderAbsurd('claims more entries than any model has');
  if (keyCount + tensorCount === 0) throw new HeaderAbsurd('describes nothing');

  const metadata = await readMetadata(cursor, keyCount);
  const tensors: GgufTensor[] = [];
  let dataBytes = 0;
  while (tensors.length < tensorCount) {
    const { tensor, offset } = await readTensor(cursor, source.name);
    tensors.push(tensor);
    dataBytes = Math.max(dataBytes, offset + tensor.bytes);
  }

  const alignment = alignmentOf(metadata);
  const missingBytes = Math.ceil(cursor.position / alignment) * alignment + dataBytes - source.size;
  if (tensorCount > 0 && missingBytes > 0) {
    throw corrupt(source.name, `is incomplete: it is cut short by ${formatBytes(missingBytes)}. Download it again.`);
  }
  return { metadata, tensors };
}

/**
 * Reads one GGUF file's header and checks that the file holds all the weights that it lists.
 * No length in the file is trusted, so a damaged one costs no more time or memory than a sound one.
 */
export async function parseGguf(source: ByteSource): Promise<GgufHeader> {
  try {
    return await readHeader(source);
  } catch (error) {
    if (error instanceof HeaderCut) {
      throw corrupt(source.name, 'is incomplete: it is cut short inside its header. Download it again.');
    }
    if (error instanceof HeaderAbsurd) {
      throw corrupt(source.name, `is damaged: its header ${error.message}. Download it again.`);
    }
    throw error;
  }
}

/** The header of a model in parts: the first part's metadata with every part's tensors. */
export function joinHeaders(parts: readonly GgufHeader[]): GgufHeader {
  return { metadata: parts[0]?.metadata ?? {}, tensors: parts.flatMap((part) => part.tensors) };
}
