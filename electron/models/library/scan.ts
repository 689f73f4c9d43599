import { basename } from 'node:path';
import { toFailure } from '../../contract/errors.ts';
import { stemOf } from '../gguf/part-names.ts';
import type { Found } from './discover.ts';
import { examine, factsOf, isUpToDate, stampOf } from './facts.ts';
import type { Entry, LibraryStore } from './library-store.ts';
import { isOwn } from './listing.ts';

async function recordFailure(store: LibraryStore, found: Found, known: Entry | null, error: unknown): Promise<void> {
  const { path, origin } = found;
  const { cause, message } = toFailure(error);
  if (!(await stampOf([path]))) {
    if (known && !known.isMissing) store.update(path, { isMissing: true });
  } else if (cause === 'model-unsupported' || (known && isOwn(known.origin))) {
    const name = found.name ?? stemOf(basename(path));
    // The message calls it by its file, which for Ollama is a hash.
    const problem = message.replace(/^“[^”]*”/, 'This file');
    store.save(origin, { name, facts: await factsOf(known?.facts.parts ?? [path], 'chat', problem), costs: null });
  } else {
    // A cut file in another app's folder is that app's unfinished download.
    store.delete(path);
  }
}

/** Brings one file's entry up to date, and reads its header only if it is new or has changed. */
export async function refresh(store: LibraryStore, found: Found): Promise<void> {
  const known = store.get(found.path);
  if (known && found.name && found.name !== known.name && !isOwn(known.origin)) {
    store.update(found.path, { name: found.name });
  }
  if (known && (await isUpToDate(known.facts))) {
    if (known.isMissing) store.update(found.path, { isMissing: false });
    return;
  }
  try {
    store.save(found.origin, await examine(found.path, found.name));
  } catch (error) {
    await recordFailure(store, found, known, error);
  }
}

/** What a scan looks at, each path once: all that was found, and all that was known. */
export function toScan(found: readonly Found[], known: readonly Entry[]): Found[] {
  const byPath = new Map<string, Found>();
  for (const each of [...found, ...known]) if (!byPath.has(each.path)) byPath.set(each.path, each);
  return [...byPath.values()];
}
