import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { MakerBase, type MakerOptions } from '@electron-forge/maker-base';
import { Installer } from 'electron-installer-debian';
import { libraryFloor } from './library-floors.ts';
import { ICON, packagingFile } from './paths.ts';

/** What the binaries link to, less what these pull in themselves. Newer releases add "t64" to some names. */
const LIBRARIES = [
  'libgtk-3-0t64 | libgtk-3-0',
  'libasound2t64 | libasound2',
  'libatspi2.0-0t64 | libatspi2.0-0',
  'libnss3',
  'libgbm1',
  'libudev1',
  'libvulkan1',
  // Chromium opens this one by name, and aborts without a word where it is missing.
  'libx11-xcb1',
];

/** The GCC release that brought each version of libstdc++'s symbols, from its ABI policy. */
const GCC_OF_GLIBCXX: Record<string, string> = {
  '3.4.29': '11',
  '3.4.30': '12',
  '3.4.31': '13.1',
  '3.4.32': '13.2',
  '3.4.33': '14',
  '3.4.34': '15',
};

/** Forge's own Debian maker can neither add a file type nor drop its default dependencies. This drives the same library. */
export class MakerDeb extends MakerBase<{ compression: 'xz' | 'none' }> {
  name = 'deb';
  defaultPlatforms = ['linux' as const];
  override requiredExternalBinaries = ['dpkg-deb', 'readelf'];

  override isSupportedOnCurrentPlatform(): boolean {
    return process.platform === 'linux';
  }

  override async make({ dir, makeDir, targetArch }: MakerOptions): Promise<string[]> {
    const installer = new Installer({
      src: dir,
      dest: makeDir,
      arch: targetArch === 'x64' ? 'amd64' : targetArch,
      rename: (folder: string, name: string) => join(folder, name),
      logger() {},
      compression: this.config.compression,
      bin: 'headroom',
      description: 'chat with GGUF language models on this computer',
      icon: { '256x256': `${ICON}.png`, scalable: `${ICON}.svg` },
      desktopTemplate: packagingFile('headroom.desktop'),
    });
    await installer.generateDefaults();
    installer.generateOptions();
    Object.assign(installer.options, relations(dir));

    await installer.createStagingDir();
    await installer.createContents();
    cpSync(packagingFile('headroom.xml'), join(installer.stagingDir, 'usr/share/mime/packages/headroom.xml'));
    await installer.createPackage();
    await installer.movePackage();
    return installer.options.packagePaths;
  }
}

function relations(packageFolder: string): Record<string, string[]> {
  const glibcxx = libraryFloor(packageFolder, 'GLIBCXX');
  const gcc = GCC_OF_GLIBCXX[glibcxx];
  if (!gcc) throw new Error(`Add the GCC release of GLIBCXX_${glibcxx} to ${import.meta.filename}.`);
  return {
    depends: [
      `libc6 (>= ${libraryFloor(packageFolder, 'GLIBC')})`,
      `libstdc++6 (>= ${gcc})`,
      ...LIBRARIES,
      'xdg-utils',
    ],
    // A graphics driver, and the keyring that holds the user's tokens.
    recommends: ['mesa-vulkan-drivers | vulkan-icd', 'libsecret-1-0'],
    suggests: [],
  };
}
