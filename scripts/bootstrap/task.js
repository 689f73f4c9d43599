// Every npm script starts here, on the user's Node and perhaps with nothing installed: `task.js NAME ARGS`
// installs what is missing, then runs scripts/tasks/NAME.ts on Node 24.
import nodeModule from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { ownNode } from '../../electron/own-node.js';
import { dieWithCaller } from '../lib/lifeline.js';
import { root } from '../lib/paths.js';
import { run } from '../lib/run.js';
import { ensureDependencies } from './dependencies.js';

dieWithCaller();
try {
  await ensureDependencies();
  if (process.execPath === ownNode()) await runTask();
  else process.exitCode = await run(ownNode(), process.argv.slice(1));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}

async function runTask() {
  nodeModule.enableCompileCache(join(root, 'node_modules', '.cache', 'node'));
  process.env.PATH = `${dirname(process.execPath)}${delimiter}${process.env.PATH}`;
  const [name] = process.argv.splice(2, 1);
  await import(`../tasks/${name}.ts`);
}
