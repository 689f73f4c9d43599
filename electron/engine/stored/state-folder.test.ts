import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tempFolder } from '../../../e2e/support/cli.ts';
import { card, computer, planInput, planOf } from '../../../e2e/support/planning.ts';
import { shapeModel } from '../../../e2e/support/shapes.ts';
import { readModelFile } from '../../models/gguf/model-file.ts';
import { stateFolder } from './state-folder.ts';

const path = await shapeModel('llama-thin');
const file = await readModelFile(path);

function folderOf({ model = file, id = 'engine', gpus = [card(12)], ...rest } = {}) {
  const input = planInput('llama-8b', computer(32, gpus), rest);
  return stateFolder({ home: 'home', runtime: { engine: { id } } }, model, planOf(input), input.hardware);
}

it('tells two fine-tunes of the same size, date and header apart', async () => {
  const models = [0, 1].map((change) => {
    const bytes = readFileSync(path);
    bytes.fill(change, Math.floor(bytes.length * 0.9), Math.floor(bytes.length * 0.91));
    const copy = join(tempFolder(), 'model.gguf');
    writeFileSync(copy, bytes);
    utimesSync(copy, 1, 1);
    return readModelFile(copy);
  });
  const [one, other] = await Promise.all(models);
  expect(one.fingerprint).toBe(other.fingerprint);
  expect(await folderOf({ model: one })).not.toBe(await folderOf({ model: other }));
});

it('changes with all that changes a state, and not with the context or the threads', async () => {
  const changes = [
    {},
    { id: 'newer' },
    { gpus: [] },
    { gpus: [card(12, { backend: 'cuda' })] },
    { gpus: [card(12, { driver: 'newer' })] },
    { tuning: { cacheType: 'q8_0' } },
    { restrictions: { noFlashAttention: true } },
    { restrictions: { switches: { GGML_VK_DISABLE_COOPMAT: '1' } } },
  ];
  expect(new Set(await Promise.all(changes.map(folderOf))).size).toBe(changes.length);
  expect(await folderOf({ settings: { contextSize: 1024, threads: 3 } })).toBe(await folderOf());
});
