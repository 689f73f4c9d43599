import { join } from 'node:path';
import { api } from '@electron-forge/core';
import { build as wrap, type Configuration, Platform } from 'electron-builder';
import { WINDOW_PROGRAM } from '../../electron/cli/window-program.ts';
import { APP_ID } from '../../forge.config.ts';
import { root } from '../lib/paths.js';
import { makeArchive } from './linux.ts';
import { ICON, RELEASE_STEM } from './paths.ts';

/** Wraps the packaged folder in this system's installers, under `outDir`/make, and returns their paths. */
export async function makeInstallers(folder: string, outDir: string): Promise<string[]> {
  const output = join(outDir, 'make');
  const withBuilder = async (target: string, prepackaged = folder): Promise<string[]> =>
    wrap({
      projectDir: root,
      prepackaged,
      targets: Platform.current().createTarget(target),
      publish: 'never',
      config: builderConfig(output),
    });

  if (process.platform === 'win32') return withBuilder('nsis');
  if (process.platform === 'darwin') return withBuilder('dmg', join(folder, 'Headroom.app'));

  const made = await api.make({ dir: root, outDir, fromPackage: true });
  const archive = await makeArchive(folder, join(output, `${RELEASE_STEM}.tar.gz`));
  const appImage = await withBuilder('AppImage').catch((error: Error) => {
    console.error(`No AppImage, whose tools electron-builder downloads: ${error.message.split('\n')[0]}`);
    return [];
  });
  return [...made.flatMap(({ artifacts }) => artifacts), archive, ...appImage];
}

function builderConfig(output: string): Configuration {
  const { WINDOWS_CERTIFICATE_FILE, WINDOWS_CERTIFICATE_PASSWORD } = process.env;
  return {
    appId: APP_ID,
    executableName: WINDOW_PROGRAM,
    artifactName: `${RELEASE_STEM}.\${ext}`,
    directories: { output },
    publish: null,
    fileAssociations: { ext: 'gguf', name: 'Headroom.gguf', description: 'GGUF model', mimeType: 'application/x-gguf' },
    win: { icon: `${ICON}.ico`, cscLink: WINDOWS_CERTIFICATE_FILE, cscKeyPassword: WINDOWS_CERTIFICATE_PASSWORD },
    // For the one user, so it asks for no administrator, and leaves their data when removed.
    nsis: { oneClick: true, perMachine: false, deleteAppDataOnUninstall: false, differentialPackage: false },
    mac: { icon: `${ICON}.icns` },
    dmg: { writeUpdateInfo: false },
    linux: { icon: `${ICON}.png`, category: 'Utility' },
    // The default is --no-sandbox.
    appImage: { executableArgs: [] },
  };
}
