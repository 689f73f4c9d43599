import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { dist } from '../lib/paths.js';
import { prepareCli } from '../prepare.ts';

await prepareCli();
// npm moves to the project's root, but the user's paths start where they called it.
process.chdir(process.env.INIT_CWD ?? '.');
await import(pathToFileURL(join(dist, 'cli.js')).href);
