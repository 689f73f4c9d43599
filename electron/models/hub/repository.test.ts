import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, it } from 'vitest';
import { tempFolder } from '../../../e2e/support/cli.ts';
import { encodeHeader, typed, writeSplitGguf } from '../../../e2e/support/gguf.ts';
import { openModels, stubBytes, stubGguf } from '../../../e2e/support/library.ts';
import { LocalHub } from '../../../e2e/support/local-hub.ts';
import { computer } from '../../../e2e/support/planning.ts';
import { GIB, MIB } from '../../contract/units.ts';
import { parseAddress } from './address.ts';

const PLACE = { repo: 'acme/r', revision: 'main' };

function putModel(hub, name, gibibytes, word = 'token') {
  const tokens = typed(
    'string',
    Array.from({ length: 20_000 }, () => word.repeat(20)),
  );
  const header = encodeHeader(stubGguf({ 'tokenizer.ggml.tokens': tokens }, undefined, (gibibytes * GIB) / 4));
  hub.put(`acme/r/${name}.gguf`, header, header.length + gibibytes * GIB);
}

async function lastView(hub) {
  await using models = openModels({ HF_ENDPOINT: hub.url }, { hardware: computer(8) });
  return (await Array.fromAsync(models.finder.repository(PLACE))).at(-1);
}

it('lists a repository over all its pages, with each fit from a header and the best marked', async () => {
  await using hub = await LocalHub.start();
  for (const [name, size] of Object.entries({ Q2_K: 0.5, Q4_K_M: 1, Q6_K: 1.25, BF16: 64 }))
    putModel(hub, `m-${name}`, size);
  hub.put('acme/r/README.md', Buffer.from('Read me'));
  hub.put('acme/r/mmproj-F16.gguf', stubBytes());

  expect((await lastView(hub)).quantisations).toMatchObject([
    { name: 'm-Q2_K', isBest: false, fit: { kind: 'cpu', estimated: false } },
    { name: 'm-Q4_K_M', isBest: false, source: 'hf:acme/r/m-Q4_K_M.gguf' },
    { name: 'm-Q6_K', isBest: true },
    { name: 'm-BF16', isBest: false, fit: { kind: 'too-big', estimated: false } },
  ]);
  // Each header is over 2 MiB, nearly all of it a vocabulary that is read once.
  expect(hub.sentBytes).toBeLessThan(6 * MIB);
});

it('reads headers whose vocabularies differ, even from a server that ignores ranges', async () => {
  await using hub = await LocalHub.start();
  hub.ignoresRanges = true;
  putModel(hub, 'a', 1);
  putModel(hub, 'b', 2, 'longer token');
  const sound = { problem: null, fit: { estimated: false } };
  expect((await lastView(hub)).quantisations).toMatchObject([sound, sound]);
});

it('lists a model in parts once, and says which files can’t chat', async () => {
  await using hub = await LocalHub.start();
  const parts = await writeSplitGguf(join(tempFolder(), 'Big'), stubGguf({}, ['blk.0.a', 'blk.0.b']), 2);
  for (const part of parts) hub.put(`acme/r/Q8/${basename(part)}`, readFileSync(part));
  hub.put('acme/r/lora.gguf', stubBytes(stubGguf({ 'general.type': 'adapter' })));
  expect((await lastView(hub)).quantisations).toMatchObject([
    { name: 'lora', problem: expect.stringContaining('adapter'), isBest: false },
    { name: 'Big', bytes: parts.reduce((sum, part) => sum + readFileSync(part).length, 0), isBest: true },
  ]);
});

it('keeps a gated repository’s estimates, and says why', async () => {
  await using hub = await LocalHub.start();
  putModel(hub, 'a', 1);
  hub.gates.set('acme/r', 'secret');
  expect(await lastView(hub)).toMatchObject({
    quantisations: [{ fit: { estimated: true } }],
    notice: expect.stringContaining('gated'),
  });
});

it('tells of a rate limit on a search at once, rather than waiting it out', async () => {
  await using hub = await LocalHub.start();
  hub.refusals = [{ status: 429, headers: { 'retry-after': '240' } }];
  await using models = openModels({ HF_ENDPOINT: hub.url });
  await expect(models.finder.lookUp('gemma 4')).rejects.toThrow('wait 240 s');
});

const REPOSITORY = { kind: 'repository', ...PLACE };
const FILE = { kind: 'hub-file', ...PLACE, path: 'Q4/mon modèle.gguf' };

it.each([
  [' acme/r\n', REPOSITORY],
  ['hf.co/acme/r:Q4_K_M', REPOSITORY],
  ['HTTPS://HuggingFace.co/acme/r/?library=x', REPOSITORY],
  ['https://huggingface.co/acme/r/discussions/3', REPOSITORY],
  ['https://huggingface.co/acme/r/tree/v2/Q4', { ...REPOSITORY, revision: 'v2' }],
  ['https://huggingface.co/acme/r/blob/main/Q4/mon%20mod%C3%A8le.gguf', FILE],
  ['https://mirror.example/hf/acme/r/resolve/main/Q4/mon modèle.gguf?download=true', FILE],
  ['hf:acme/r/Q4/mon modèle.gguf', FILE],
  ['hf://acme/r@refs%2Fpr%2F1/Q4/mon modèle.gguf', { ...FILE, revision: 'refs/pr/1' }],
  ['https://mirror.example/hf/files/m.gguf', { kind: 'url', url: 'https://mirror.example/hf/files/m.gguf' }],
  ['https://huggingface.co.example/a/b', { kind: 'url', url: 'https://huggingface.co.example/a/b' }],
  ['hf:acme/r/../other/m.gguf', null],
  ['gemma 4', null],
])('reads %j as an address', (pasted, address) => {
  expect(parseAddress(pasted, 'https://mirror.example/hf')).toEqual(address);
});
