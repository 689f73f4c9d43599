import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { step } from '../lib/run.js';

export async function finishLinuxFolder(folder: string): Promise<void> {
  symlinkSync('resources/core/bin/headroom', join(folder, 'headroom'));
  // The .deb takes this file for its copyright notice, and it holds only Electron's.
  const licence = join(folder, 'LICENSE');
  writeFileSync(
    licence,
    [
      readFileSync(join(folder, 'resources/core/LICENSE'), 'utf8'),
      'Electron:\n',
      readFileSync(licence, 'utf8'),
      "The other parts' licences are in LICENSES.chromium.html and resources/core/THIRD-PARTY-LICENSES.txt.\n",
    ].join('\n'),
  );
  // Temporary folders and a strict umask would otherwise lock other users out.
  await step('chmod', ['-R', 'u+w,a+rX,go-w', folder]);
}

/** electron-builder would download 7-Zip for this. */
export async function makeArchive(folder: string, archive: string): Promise<string> {
  mkdirSync(dirname(archive), { recursive: true });
  const owner = ['--owner=0', '--group=0'];
  await step('tar', [
    '--create',
    '--gzip',
    ...owner,
    '--file',
    archive,
    '--directory',
    dirname(folder),
    basename(folder),
  ]);
  return archive;
}
