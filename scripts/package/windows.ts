import { execFileSync } from 'node:child_process';
import { cpSync, globSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { ForgePackagerOptions } from '@electron-forge/shared-types';

/** A fresh Windows lacks the runtime that the engine imports. Windows looks for it beside the addon, not beside Node. */
export function addVisualCppRuntime(core: string): void {
  const vswhere = join(process.env['ProgramFiles(x86)'] ?? '', 'Microsoft Visual Studio', 'Installer', 'vswhere.exe');
  const pattern = `VC\\Redist\\MSVC\\*\\${process.arch}\\Microsoft.VC*.CRT\\*.dll`;
  const found = execFileSync(vswhere, ['-latest', '-products', '*', '-utf8', '-find', pattern], { encoding: 'utf8' });
  // In this order the newest toolset's files are copied last.
  const libraries = found
    .split(/\r?\n/)
    .filter((file) => /^(msvcp|vcruntime)140/i.test(basename(file)))
    .toSorted();
  if (libraries.length === 0) throw new Error('Install Visual Studio\'s "C++ Redistributable Update" component.');

  for (const addon of globSync('engine/**/*.node', { cwd: core })) {
    for (const library of libraries) cpSync(library, join(core, dirname(addon), basename(library)));
  }
}

export function windowsOptions(env: NodeJS.ProcessEnv): ForgePackagerOptions {
  const { WINDOWS_CERTIFICATE_FILE: certificateFile, WINDOWS_CERTIFICATE_PASSWORD: certificatePassword } = env;
  // Task Manager and "Open with" show the file description as the program's name.
  const win32metadata = { FileDescription: 'Headroom' };
  if (!certificateFile) return { win32metadata };
  return { win32metadata, windowsSign: { certificateFile, certificatePassword, continueOnError: false } };
}
