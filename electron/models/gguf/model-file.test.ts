import { readFileSync, renameSync, rmSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { tempFolder } from '../../../e2e/support/cli.ts';
import { typed, writeSplitGguf } from '../../../e2e/support/gguf.ts';
import { stubBytes, stubGguf, writeTree } from '../../../e2e/support/library.ts';
import { HeadroomError } from '../../contract/errors.ts';
import { readModelFile } from './model-file.ts';
import { parseGguf } from './parse.ts';

const vocabulary = typed(
  'string',
  Array.from({ length: 600 }, (_, index) => `token ${index}`),
);
const MODEL = stubBytes(stubGguf({ 'tokenizer.ggml.tokens': vocabulary, 'llama.heads': typed('u32', [4, 2]) }));
const TWO_TENSORS = stubGguf({}, ['blk.0.a', 'blk.0.b']);

const file = (content, name = 'm.gguf') => join(writeTree(tempFolder(), { [name]: content }), name);
const parse = (bytes) =>
  parseGguf({ name: 'm', size: bytes.length, read: async (offset, length) => bytes.subarray(offset, offset + length) });

function patched(offset, value) {
  const bytes = Buffer.from(MODEL);
  bytes.writeUInt32LE(value, offset);
  return bytes;
}
const afterText = (text) => MODEL.indexOf(text) + text.length;
const TENSOR_TYPE_AT = afterText('blk.0.attn_q.weight') + 12;

describe('a sound file', () => {
  it.each([
    ['Mon modèle.GGUF', 'Mon modèle'],
    ['no-extension', 'no-extension'],
  ])('is read under the name %s', async (fileName, name) => {
    const path = file(MODEL, fileName);
    expect(await readModelFile(path)).toMatchObject({
      path,
      name,
      bytes: MODEL.length,
      kind: 'chat',
      header: {
        metadata: { 'tokenizer.ggml.tokens': { skippedLength: 600 }, 'llama.heads': [4, 2] },
        tensors: [{ name: 'blk.0.attn_q.weight', dims: [8], type: 0, bytes: 32 }],
      },
    });
  });

  it('keeps its fingerprint when it moves, and not when it is rewritten', async () => {
    const path = file(MODEL);
    const { fingerprint } = await readModelFile(path);
    renameSync(path, `${path}2`);
    expect((await readModelFile(`${path}2`)).fingerprint).toBe(fingerprint);
    utimesSync(`${path}2`, 1, 1);
    expect((await readModelFile(`${path}2`)).fingerprint).not.toBe(fingerprint);
  });

  it.each([
    ['projector', { 'general.architecture': 'clip' }],
    ['adapter', { 'general.type': 'adapter' }],
    ['embedding', { 'general.architecture': 'nomic-bert' }],
    ['embedding', { 'general.architecture': 'qwen3', 'qwen3.pooling_type': 3 }],
    ['other', { 'general.type': 'imatrix' }],
    ['other', { 'general.architecture': 'flux', 'flux.block_count': undefined }],
    ['chat', { 'general.architecture': 'pangu-embedded' }],
    ['chat', { 'general.architecture': 'newer-than-headroom', 'newer-than-headroom.pooling_type': 0 }],
  ])('is of the kind %s with %j', async (kind, metadata) => {
    expect((await readModelFile(file(stubBytes(stubGguf(metadata))))).kind).toBe(kind);
  });
});

describe('a bad file', () => {
  it.each([
    ['is empty', ''],
    ['inside its header', MODEL.subarray(0, 100)],
    ['cut short by 1 KB', MODEL.subarray(0, -1)],
    ['Git LFS pointer', 'version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n'],
    ['web page', '\uFEFF\r\n<!DOCTYPE html><title>Sign in</title>'],
    ['zip archive', 'PK\x03\x04\x14\0'],
    ['safetensors', '\x02\0\0\0\0\0\0\0{}'],
    ['old GGML', 'tjgg\x03\0\0\0'],
    ['filled with zeros', Buffer.alloc(1000)],
    ['more tensors than', patched(12, 1)],
    ['more entries than', patched(16, 2 ** 31)],
    ['a length that no model has', patched(afterText('general.architecture') + 4, 2 ** 31)],
    ['a list longer than', patched(afterText('tokenizer.ggml.tokens') + 8, 2 ** 30)],
  ])('is called corrupt with the words "%s"', async (words, content) => {
    const message = expect.stringContaining(words);
    await expect(readModelFile(file(content))).rejects.toMatchObject({ cause: 'model-corrupt', message });
  });

  it.each([
    ['version 1', patched(4, 1)],
    ['big-endian', patched(4, 3 * 2 ** 24)],
    ['tensor type 36', patched(TENSOR_TYPE_AT, 36)],
    ['only Ollama', stubBytes(stubGguf({ 'general.architecture': 'gptoss' }))],
    ['only Ollama', stubBytes(stubGguf({ 'general.architecture': 'gemma3' }, ['blk.0.a', 'v.blk.0.a']))],
  ])('is called unsupported with the words "%s"', async (words, content) => {
    const message = expect.stringContaining(words);
    await expect(readModelFile(file(content))).rejects.toMatchObject({ cause: 'model-unsupported', message });
  });

  it('is told from one that is absent, and from a folder', async () => {
    await expect(readModelFile(join(tempFolder(), 'gone'))).rejects.toMatchObject({ cause: 'model-not-found' });
    await expect(readModelFile(tempFolder())).rejects.toThrow('is a folder');
  });

  it('is refused wherever it was cut', () => {
    const cut = async (length) => {
      await expect(parse(MODEL.subarray(0, length))).rejects.toMatchObject({ cause: 'model-corrupt' });
    };
    return fc.assert(fc.asyncProperty(fc.nat(MODEL.length - 1), cut), { seed: 1 });
  });

  it('fails in words, if at all, whichever byte of its header is damaged', async () => {
    const sound = stubBytes(stubGguf({ 'a.list': typed('string', ['x']), 'general.alignment': 32 }));
    for (const offset of sound.keys()) {
      const outcome = await parse(Buffer.from(sound.with(offset, 0xff))).catch((error) => error);
      expect(outcome instanceof HeadroomError || 'tensors' in outcome, `byte ${offset}`).toBe(true);
    }
  });
});

describe('a model in parts', () => {
  const split = () => writeSplitGguf(join(tempFolder(), 'Big'), TWO_TENSORS, 2);

  it('leads from any part to the first, with the tensors of all', async () => {
    const parts = await split();
    const model = await readModelFile(parts[1]);
    expect(model).toMatchObject({ path: parts[0], parts, name: 'Big', kind: 'chat' });
    expect(model.header.tensors.map(({ name }) => name)).toEqual(['blk.0.a', 'blk.0.b']);
  });

  it.each([
    ['in upper case', (part) => part.replace(/-of-(\d+)\.gguf$/, '-OF-$1.GGUF')],
    ['without an extension', (part) => part.replace(/\.gguf$/, '')],
  ])('is given the names that the engine builds when its own are %s', async (_, rename) => {
    const parts = await split();
    for (const part of parts) renameSync(part, rename(part));
    const { path } = await readModelFile(rename(parts[1]));
    expect(path).toMatch(/-00001-of-00002\.gguf$/);
    expect(readFileSync(path.replace('00001-of', '00002-of'))).toEqual(readFileSync(rename(parts[1])));
  });

  it('names the part that is cut, missing or renamed', async () => {
    const [first, second] = await split();
    truncateSync(second, 30);
    await expect(readModelFile(first)).rejects.toThrow('“Big-00002-of-00002.gguf” is incomplete');
    rmSync(second);
    await expect(readModelFile(first)).rejects.toThrow('part 2 of 2 is missing');
    await expect(readModelFile(file(readFileSync(first)))).rejects.toThrow('is one of 2 parts, but was renamed');
  });
});
