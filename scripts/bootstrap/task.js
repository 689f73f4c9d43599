// Every npm script starts here, on the user's Node and perhaps with nothing installed: `task.js NAME ARGS`
// installs what is missing, then runs scripts/tasks/NAME.ts on Node 24.
import nodeModule from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { dieWithCaller } from '../lib/lifeline.js';
import { cloneCache } from '../lib/paths.js';
import { ensureDependencies } from './dependencies.js';
import { onOwnNode, report } from './hand-over.js';

dieWithCaller();
await ensureDependencies()
  .then(() => onOwnNode(runTask))
  .catch(report);

async function runTask() {
  nodeModule.enableCompileCache(join(cloneCache, 'node'));
  process.env.PATH = `${dirname(process.execPath)}${delimiter}${process.env.PATH}`;
  const [name] = process.argv.splice(2, 1);
  await import(`../tasks/${name}.ts`);
}
