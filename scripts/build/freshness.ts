import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** What one build read and wrote, by absolute path. */
export interface BuildFiles {
  inputs: string[];
  outputs: string[];
}

export interface BuildRecord {
  /** Each of the project's own files, with its size and time. */
  inputs: Record<string, string>;
  outputs: string[];
  /** The folders of the packages that were bundled. */
  libraries: string[];
}

const PACKAGE_FOLDER = /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/;
const CHANGED_DURING_BUILD = 'changed during the build';

/** `required` are the inputs known beforehand, so that a new file counts as a change. */
export function isFresh(recordFile: string, required: string[]): boolean {
  const record = readRecord(recordFile);
  return (
    record !== null &&
    required.every((file) => file in record.inputs) &&
    Object.entries(record.inputs).every(([file, mark]) => markOf(file) === mark) &&
    record.outputs.every((file) => existsSync(file))
  );
}

export function readRecord(recordFile: string): BuildRecord | null {
  try {
    return JSON.parse(readFileSync(recordFile, 'utf8'));
  } catch {
    return null;
  }
}

export function writeRecord(recordFile: string, { inputs, outputs }: BuildFiles, startedAtMs: number): void {
  const record: BuildRecord = { inputs: {}, outputs, libraries: [] };
  for (const file of inputs) {
    // The lock file stands for the libraries, which would be thousands of files to look at.
    const library = PACKAGE_FOLDER.exec(file)?.[0];
    if (!library) record.inputs[file] = statSync(file).ctimeMs > startedAtMs ? CHANGED_DURING_BUILD : markOf(file);
    else if (!record.libraries.includes(library)) record.libraries.push(library);
  }
  mkdirSync(dirname(recordFile), { recursive: true });
  writeFileSync(recordFile, JSON.stringify(record));
}

function markOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats ? `${stats.size} ${stats.mtimeMs}` : 'missing';
}
