import { createWriteStream, lstatSync, mkdirSync, readdirSync, readlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pipeline } from 'node:stream/promises';
import electronPackage from 'electron/package.json' with { type: 'json' };
import { ZipFile } from 'yazl';

/** The packager takes a runtime only as a zip, under the name of the version in package.json. */
export async function zipRuntime(runtimeFolder: string, into: string): Promise<void> {
  const zip = new ZipFile();
  for (const entry of readdirSync(runtimeFolder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const name = relative(runtimeFolder, path);
    if (entry.isDirectory()) zip.addEmptyDirectory(name);
    else if (entry.isFile()) zip.addFile(path, name, { compress: false });
    else zip.addBuffer(Buffer.from(readlinkSync(path)), name, { mode: lstatSync(path).mode });
  }
  zip.end();
  mkdirSync(into, { recursive: true });
  const name = `electron-v${electronPackage.version}-${process.platform}-${process.arch}.zip`;
  await pipeline(zip.outputStream, createWriteStream(join(into, name)));
}
