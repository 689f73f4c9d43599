// A library of 500 models: the first scan, the list from its cache, and a scan that finds nothing new.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { tempFolder } from '../support/cli.ts';
import { typed, writeGguf } from '../support/gguf.ts';
import { emptyUser, openModels, stubGguf, writeTree } from '../support/library.ts';
import { printHeading, printRow } from './support/figures.ts';

const MODELS = 500;
const tokens = typed(
  'string',
  Array.from({ length: 32_000 }, (_, index) => `t${index}`),
);
const tensorNames = Array.from({ length: 288 }, (_, index) => `blk.${index % 32}.t${index}.weight`);
const model = stubGguf({ 'llama.block_count': 32, 'tokenizer.ggml.tokens': tokens }, tensorNames);
const bytes = await readFile(await writeGguf(join(tempFolder(), 'model.gguf'), model));
const files = Array.from({ length: MODELS }, (_, index) => [`.lmstudio/models/acme/m${index}/m${index}.gguf`, bytes]);
await using models = openModels(emptyUser(writeTree(tempFolder(), Object.fromEntries(files))));

async function measure(step: string, work: () => unknown): Promise<void> {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  await sleep(5);
  const [startMs, cpu] = [performance.now(), process.cpuUsage()];
  await work();
  const [takenMs, { user, system }] = [performance.now() - startMs, process.cpuUsage(cpu)];
  await sleep(5);
  delay.disable();
  if (models.library.get().models.length !== MODELS) throw new Error('Some models were not listed.');
  printRow(step, takenMs, (user + system) / 1000, delay.max / 1e6);
}

printHeading(`${MODELS} models`, 'Time, ms', 'CPU time, ms', 'Longest block of the main process, ms');
await measure('First scan', () => models.library.scan());
await measure('List, from the cache', () => models.library.get());
await measure('Scan with nothing new', () => models.library.scan());
