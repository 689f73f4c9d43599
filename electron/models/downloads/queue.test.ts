import { readdirSync } from 'node:fs';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { tempFolder } from '../../../e2e/support/cli.ts';
import { encodeHeader } from '../../../e2e/support/gguf.ts';
import { openModels, stubBytes, stubGguf } from '../../../e2e/support/library.ts';
import { LocalHub } from '../../../e2e/support/local-hub.ts';
import { computer } from '../../../e2e/support/planning.ts';
import { MIB } from '../../contract/units.ts';

let hub;
let finished;

beforeEach(async () => {
  hub = await LocalHub.start();
  for (const name of ['a', 'b']) hub.put(`acme/r/${name}.gguf`, stubBytes(stubGguf({ name }, undefined, 2 ** 14)));
  finished = [];
});
afterEach(() => hub[Symbol.asyncDispose]());

function started(options) {
  const models = openModels({ HF_ENDPOINT: hub.url }, options);
  models.queue.start(({ name }) => finished.push(name));
  return models;
}
const until = (check) => vi.waitFor(check, { timeout: 60_000 });
const states = (models) => models.queue.get().map(({ name, state, progress }) => [name, state.kind, progress.bytes]);

it('runs one at a time, moves on at a pause, and cancels without a trace', async () => {
  await using models = started();
  hub.stallDownloadsAt = 1000;
  for (const name of ['a', 'b', 'a']) await models.enqueue(`hf:acme/r/${name}.gguf`);
  const [a, b] = models.queue.get();
  await until(() =>
    expect(states(models)).toEqual([
      ['a', 'running', 1000],
      ['b', 'queued', 0],
    ]),
  );

  await models.queue.pause(a.id);
  await until(() =>
    expect(states(models)).toEqual([
      ['a', 'paused', 1000],
      ['b', 'running', 1000],
    ]),
  );
  await models.queue.cancel(b.id);
  await models.queue.cancel(a.id);
  expect(readdirSync(models.folder.get())).toEqual([]);
  expect(finished).toEqual([]);
});

it('goes on after a restart with what was running, and leaves what was paused', async () => {
  const home = tempFolder();
  {
    await using models = started({ home });
    hub.stallDownloadsAt = 1000;
    for (const name of ['a', 'b']) await models.enqueue(`hf:acme/r/${name}.gguf`);
    await models.queue.pause(models.queue.get()[1].id);
    await until(() => expect(states(models)[0]).toEqual(['a', 'running', 1000]));
  }
  hub.stallDownloadsAt = null;
  await using models = started({ home });
  await until(() => expect(finished).toEqual(['a']));
  expect(hub.ranges.at(-1)).toBe('bytes=1000-');
  expect(states(models)).toEqual([['b', 'paused', 0]]);
});

it('keeps a failure on show, and tries again in the folder chosen since', async () => {
  await using models = started();
  hub.faults = [{}, { damage: true }];
  await models.enqueue('hf:acme/r/a.gguf');
  await until(() => expect(models.queue.get()[0].state.message).toContain('SHA-256'));

  await models.folder.choose(tempFolder());
  models.queue.resume(models.queue.get()[0].id);
  await until(() => expect(finished).toEqual(['a']));
  expect((await models.list())[0].path).toContain(models.folder.get());
});

it('reads the header before any weights, and asks before fetching a model that is too big', async () => {
  const header = encodeHeader(stubGguf({}, undefined, 128 * MIB));
  hub.put('acme/r/big.gguf', header, header.length + 512 * MIB);
  await using models = started({ hardware: computer(0.25) });
  expect(await models.enqueue('hf:acme/r/big.gguf')).toMatchObject({ kind: 'too-big', name: 'big' });
  expect(hub.sentBytes).toBeLessThan(MIB);

  hub.stallDownloadsAt = 1000;
  expect(await models.enqueue('hf:acme/r/big.gguf', true)).toEqual({ kind: 'started' });
});
