import { globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { FuseV1Options, FuseVersion } from '@electron/fuses';
import { FusesPlugin } from '@electron-forge/plugin-fuses';
import type { ForgeConfig } from '@electron-forge/shared-types';
import { WINDOW_PROGRAM } from './electron/cli/window-program.ts';
import type { PackSeal } from './electron/nvidia/seal.ts';
import { builtFiles } from './scripts/build/index.ts';
import { root } from './scripts/lib/paths.js';
import { writeCore } from './scripts/package/core.ts';
import { finishLinuxFolder } from './scripts/package/linux.ts';
import { macOptions } from './scripts/package/mac.ts';
import { MakerDeb } from './scripts/package/maker-deb.ts';
import { ICON } from './scripts/package/paths.ts';
import { windowsOptions } from './scripts/package/windows.ts';

export const APP_ID = 'app.headroom.Headroom';

export interface PackageInputs {
  engineFolder: string;
  workFolder: string;
  /** Holds a runtime to use in place of Electron's own download. */
  runtimeZipFolder: string | undefined;
  nvidiaPack: PackSeal | undefined;
  env: NodeJS.ProcessEnv;
}

/** `npm run make` builds the inputs, then hands this to Forge. */
export function forgeConfig({
  engineFolder,
  workFolder,
  runtimeZipFolder,
  nvidiaPack,
  env,
}: PackageInputs): ForgeConfig {
  return {
    packagerConfig: {
      executableName: WINDOW_PROGRAM,
      appBundleId: APP_ID,
      appCopyright: '© Headroom contributors',
      icon: ICON,
      asar: true,
      prune: false,
      ignore: allButTheWindow(),
      tmpdir: workFolder,
      electronZipDir: runtimeZipFolder,
      ...(process.platform === 'darwin' && macOptions(env)),
      ...(process.platform === 'win32' && windowsOptions(env)),
    },
    // The engine's addon runs in plain Node, so nothing is rebuilt for Electron.
    rebuildConfig: { onlyModules: [] },
    makers: [new MakerDeb({ compression: 'xz' })],
    plugins: [
      new FusesPlugin({
        version: FuseVersion.V1,
        [FuseV1Options.RunAsNode]: false,
        [FuseV1Options.EnableNodeOptionsEnvironmentVariable]: false,
        [FuseV1Options.EnableNodeCliInspectArguments]: false,
        [FuseV1Options.EnableEmbeddedAsarIntegrityValidation]: true,
        [FuseV1Options.OnlyLoadAppFromAsar]: true,
        [FuseV1Options.GrantFileProtocolExtraPrivileges]: false,
        // Headroom keeps no cookies, and encrypting them asks for the keyring at every launch.
        [FuseV1Options.EnableCookieEncryption]: false,
      }),
    ],
    hooks: {
      async packageAfterExtract(_config, folder) {
        // The window speaks only English.
        for (const file of globSync('locales/*.pak', { cwd: folder })) {
          if (!file.endsWith('en-US.pak')) rmSync(join(folder, file));
        }
      },
      async packageAfterCopy(_config, appFolder) {
        writeAppManifest(join(appFolder, 'package.json'), env.HEADROOM_RELEASE_PAGE, nvidiaPack);
        writeCore(join(dirname(appFolder), 'core'), engineFolder, nvidiaPack);
      },
      async postPackage(_config, { platform, outputPaths }) {
        if (platform === 'linux') await Promise.all(outputPaths.map(finishLinuxFolder));
      },
    },
  };
}

/** The packager asks of each path under the root, with forward slashes, whether to leave it out. */
function allButTheWindow(): (path: string) => boolean {
  const programs = (['main', 'preload', 'workers'] as const).flatMap((target) => builtFiles(target).outputs);
  const kept = new Set([
    root,
    ...['package.json', 'dist', 'assets', 'assets/icon.png'].map((path) => join(root, path)),
    ...programs,
  ]);
  const renderer = join(root, 'dist', 'renderer') + sep;
  return (path) => !kept.has(join(root, path)) && !(join(root, path) + sep).startsWith(renderer);
}

function writeAppManifest(file: string, releasePage: string | undefined, nvidiaPack?: PackSeal): void {
  if (releasePage && !/^https?:$/.test(URL.parse(releasePage)?.protocol ?? '')) {
    throw new Error('HEADROOM_RELEASE_PAGE must be a web address.');
  }
  const { name, productName, desktopName, version, description, author, license, type, main } = JSON.parse(
    readFileSync(file, 'utf8'),
  );
  writeFileSync(
    file,
    JSON.stringify({
      name,
      productName,
      desktopName,
      version,
      description,
      author,
      license,
      type,
      main,
      releasePage,
      nvidiaPack,
    }),
  );
}
