import { type Cursor, HeaderAbsurd } from './cursor.ts';
import type { GgufScalar, GgufValue, SkippedArray } from './header.ts';

const STRING = 8;
const ARRAY = 9;

/** Enough for one value a layer; anything longer is a vocabulary. */
const LONGEST_KEPT_ARRAY = 512;
const LONGEST_KEPT_TEXT_BYTES = 2 ** 20;
const LONGEST_KEPT_TEXT_ARRAY = 16;
const MAX_ARRAY_LENGTH = 2 ** 22;

interface FixedType {
  bytes: number;
  decode: (bytes: Buffer, offset: number) => GgufScalar;
}

const FIXED_TYPES: Readonly<Record<number, FixedType>> = {
  0: { bytes: 1, decode: (bytes, offset) => bytes.readUInt8(offset) },
  1: { bytes: 1, decode: (bytes, offset) => bytes.readInt8(offset) },
  2: { bytes: 2, decode: (bytes, offset) => bytes.readUInt16LE(offset) },
  3: { bytes: 2, decode: (bytes, offset) => bytes.readInt16LE(offset) },
  4: { bytes: 4, decode: (bytes, offset) => bytes.readUInt32LE(offset) },
  5: { bytes: 4, decode: (bytes, offset) => bytes.readInt32LE(offset) },
  6: { bytes: 4, decode: (bytes, offset) => bytes.readFloatLE(offset) },
  7: { bytes: 1, decode: (bytes, offset) => bytes[offset] !== 0 },
  10: { bytes: 8, decode: (bytes, offset) => Number(bytes.readBigUInt64LE(offset)) },
  11: { bytes: 8, decode: (bytes, offset) => Number(bytes.readBigInt64LE(offset)) },
  12: { bytes: 8, decode: (bytes, offset) => bytes.readDoubleLE(offset) },
};

function fixedType(type: number): FixedType {
  const fixed = FIXED_TYPES[type];
  if (!fixed) throw new HeaderAbsurd(`has a value of the unknown type ${type}`);
  return fixed;
}

export async function readLength(cursor: Cursor): Promise<number> {
  await cursor.load(8);
  return cursor.uint64();
}

export async function readText(cursor: Cursor, length: number): Promise<string> {
  await cursor.load(length);
  return cursor.take(length, (bytes, offset) => bytes.toString('utf8', offset, offset + length));
}

async function readTextValue(cursor: Cursor): Promise<string | SkippedArray> {
  const length = await readLength(cursor);
  if (length <= LONGEST_KEPT_TEXT_BYTES) return readText(cursor, length);
  cursor.skip(length);
  return { skippedLength: length };
}

async function skipTexts(cursor: Cursor, key: string, length: number): Promise<void> {
  const vocabulary = `${key} ${length}`;
  const knownBytes = cursor.vocabularyBytes?.get(vocabulary);
  if (knownBytes !== undefined) return cursor.skip(knownBytes);

  const start = cursor.position;
  // A vocabulary has up to a million entries, so this waits only when the window runs out.
  for (let index = 0; index < length; index++) {
    if (!cursor.holds(8)) await cursor.load(8);
    cursor.skip(cursor.uint64());
  }
  cursor.vocabularyBytes?.set(vocabulary, cursor.position - start);
}

async function readTextArray(cursor: Cursor, key: string, length: number): Promise<GgufValue> {
  if (length > LONGEST_KEPT_TEXT_ARRAY) {
    await skipTexts(cursor, key, length);
    return { skippedLength: length };
  }
  const texts: (string | SkippedArray)[] = [];
  while (texts.length < length) texts.push(await readTextValue(cursor));
  return texts.every((text) => typeof text === 'string') ? texts : { skippedLength: length };
}

async function readArray(cursor: Cursor, key: string): Promise<GgufValue> {
  await cursor.load(12);
  const type = cursor.uint32();
  const length = cursor.uint64();
  if (length > MAX_ARRAY_LENGTH) throw new HeaderAbsurd('claims a list longer than any model has');
  if (type === STRING) return readTextArray(cursor, key, length);

  const { bytes, decode } = fixedType(type);
  if (length > LONGEST_KEPT_ARRAY) {
    cursor.skip(length * bytes);
    return { skippedLength: length };
  }
  await cursor.load(length * bytes);
  return Array.from({ length }, () => cursor.take(bytes, decode));
}

/** Reads one metadata value, starting at its type. */
export async function readValue(cursor: Cursor, key: string): Promise<GgufValue> {
  await cursor.load(4);
  const type = cursor.uint32();
  if (type === ARRAY) return readArray(cursor, key);
  if (type === STRING) return readTextValue(cursor);
  const { bytes, decode } = fixedType(type);
  await cursor.load(bytes);
  return cursor.take(bytes, decode);
}
