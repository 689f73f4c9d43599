import { cpSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { PackSeal } from '../../electron/nvidia/seal.ts';
import { NODE_PROGRAM, ownNode } from '../../electron/own-node.js';
import { builtFiles, CLI_TARGETS } from '../build/index.ts';
import { root } from '../lib/paths.js';
import { thirdPartyLicences } from './licences.ts';
import { packagingFile } from './paths.ts';
import { addVisualCppRuntime } from './windows.ts';

const LAUNCHER = process.platform === 'win32' ? 'headroom.cmd' : 'headroom';

/** Writes all that plain Node runs, and that Node: the command line, the model process and the engine. */
export function writeCore(core: string, engineFolder: string, nvidiaPack?: PackSeal): void {
  for (const file of CLI_TARGETS.flatMap((target) => builtFiles(target).outputs)) {
    cpSync(file, join(core, relative(root, file)));
  }
  writeFileSync(join(core, 'package.json'), JSON.stringify({ type: 'module', nvidiaPack }));
  cpSync(ownNode(), join(core, NODE_PROGRAM));
  cpSync(packagingFile(LAUNCHER), join(core, 'bin', LAUNCHER));
  cpSync(engineFolder, join(core, 'engine'), { recursive: true, dereference: true });
  if (process.platform === 'win32') addVisualCppRuntime(core);

  cpSync(join(root, 'LICENSE'), join(core, 'LICENSE'));
  writeFileSync(join(core, 'THIRD-PARTY-LICENSES.txt'), thirdPartyLicences(engineFolder));
}
