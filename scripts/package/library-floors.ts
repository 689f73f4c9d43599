import { execFileSync } from 'node:child_process';
import { globSync } from 'node:fs';
import { join } from 'node:path';

/** The newest version of a system library's symbols, such as GLIBC's "2.34", that any binary in a package needs. */
export function libraryFloor(packageFolder: string, library: 'GLIBC' | 'GLIBCXX'): string {
  const binaries = globSync(['headroom-app', 'chrome{-,_}{sandbox,crashpad_handler}', '**/{node,*.node,*.so}'], {
    cwd: packageFolder,
  }).map((file) => join(packageFolder, file));
  const needs = execFileSync('readelf', ['--version-info', '--wide', ...binaries], {
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const newest = [...needs.matchAll(new RegExp(`Name: ${library}_([\\d.]+)`, 'g'))]
    .map(([, version = '']) => version)
    .toSorted(new Intl.Collator('en', { numeric: true }).compare)
    .at(-1);
  if (!newest) throw new Error(`Nothing in ${packageFolder} needs ${library}.`);
  return newest;
}
