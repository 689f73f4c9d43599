import { existsSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { parsePartName, partNames } from './part-names.ts';

const linkFolders = new Map<string, string>();

function removeLinkFolders(): void {
  for (const folder of linkFolders.values()) rmSync(folder, { recursive: true, force: true });
}

function linkParts(parts: readonly string[]): string {
  const names = parts.length === 1 ? ['model.gguf'] : partNames('model', parts.length);
  const key = parts.join('\0');
  let folder = linkFolders.get(key);
  // The system may have tidied the temporary folder since.
  if (!folder || !existsSync(join(folder, names[0]!))) {
    if (linkFolders.size === 0) process.once('exit', removeLinkFolders);
    folder = mkdtempSync(join(tmpdir(), 'headroom-parts-'));
    linkFolders.set(key, folder);
    for (const [index, part] of parts.entries()) symlinkSync(part, join(folder, names[index]!));
  }
  return join(folder, names[0]!);
}

/**
 * A path by which the engine finds every part. It builds the other parts' names from the first, in lower case, so
 * parts spelled any other way are given links in a temporary folder. The user's files are never renamed.
 */
export function enginePath(parts: readonly string[]): string {
  const first = parts[0]!;
  const name = parsePartName(basename(first));
  if (!name) return first;
  const expected = partNames(name.stem, name.count).map((each) => join(dirname(first), each));
  return name.count === parts.length && expected.every(existsSync) ? expected[0]! : linkParts(parts);
}
