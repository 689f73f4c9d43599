import { globSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ensureDisplay } from '../lib/display.ts';
import { root } from '../lib/paths.js';
import { run } from '../lib/run.js';
import { prepareCli } from '../prepare.ts';

const SUFFIX = '.bench.ts';
const folder = join(root, 'e2e', 'bench');
const known = globSync(`*${SUFFIX}`, { cwd: folder })
  .map((file) => basename(file, SUFFIX))
  .toSorted();

const [asked, ...args] = process.argv.slice(2);
if (asked && !known.includes(asked))
  throw new Error(`There is no benchmark "${asked}". Choose from ${known.join(', ')}.`);

await prepareCli();
await ensureDisplay();
for (const name of asked ? [asked] : known) {
  console.log(`\n## ${name}\n`);
  if ((await run(process.execPath, [join(folder, name + SUFFIX), ...args], { cwd: root })) !== 0) process.exitCode = 1;
}
