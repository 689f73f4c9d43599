import { rmSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { formatBytes } from '../../electron/contract/units.ts';
import { ensureNamedElectron, versionOf } from '../lib/electron.ts';
import { root } from '../lib/paths.js';
import { makeInstallers } from '../package/installers.ts';
import { packageApp } from '../package/package-app.ts';

const runtime = await ensureNamedElectron();
if (!runtime) {
  throw new Error(
    "Electron's own download is unreachable. For a test build, name another runtime's folder in " +
      'ELECTRON_OVERRIDE_DIST_PATH: see docs/development.md.',
  );
}

const outDir = join(root, 'out');
rmSync(join(outDir, 'make'), { recursive: true, force: true });
const folder = await packageApp(outDir, runtime);
console.error('Making the installers…');
for (const file of await makeInstallers(folder, outDir)) {
  console.log(`${relative(root, file)}  ${formatBytes(statSync(file).size)}`);
}
if (!runtime.isOfficial) {
  console.log(
    `This build is for testing only: it holds Electron ${versionOf(runtime)} from ELECTRON_OVERRIDE_DIST_PATH.`,
  );
}
