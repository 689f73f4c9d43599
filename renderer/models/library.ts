import { useQuery } from '@tanstack/react-query';
import type { ModelRef } from '../../electron/contract/answer.ts';
import type { Download, LibraryView } from '../../electron/contract/models.ts';
import { runCommand } from '../commands.ts';
import { queries, rpc, useWatch } from '../rpc.ts';

/** The saved library at once. It is searched for changes now, and whenever the user comes back to the window. */
export function useScannedLibrary(): LibraryView | undefined {
  useQuery({
    queryKey: queries.models.scan.key(),
    queryFn: () => rpc.models.scan().then(() => null),
    refetchOnWindowFocus: true,
  });
  return useWatch(queries.models.watch);
}

export const localRef = ({ path, name }: { path: string; name: string }): ModelRef => ({ kind: 'local', path, name });

export async function chatWith(model: ModelRef): Promise<void> {
  await rpc.engine.select({ model });
  runCommand('focus-composer');
}

export function currentDownload(downloads: readonly Download[]): Download | undefined {
  return downloads.find(({ state }) => state.kind === 'running') ?? downloads[0];
}

/** Whether a name holds every word typed, in any order and letter case. */
export function matches(name: string, typed: string): boolean {
  const folded = name.normalize().toLowerCase();
  const words = typed.normalize().toLowerCase().split(/\s+/);
  return words.every((word) => folded.includes(word));
}
