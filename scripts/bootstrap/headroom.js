#!/usr/bin/env node
// The npm package's command. It builds the engine on first use.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { dist, root } from '../lib/paths.js';
import { onOwnNode, report } from './hand-over.js';

/** @param {string} name */
const load = (name) => import(pathToFileURL(join(dist, name)).href);

await onOwnNode(async () => {
  const { ensureEngine } = await load('ensure-engine.js');
  await ensureEngine({ root, env: process.env });
  await load('cli.js');
}).catch(report);
