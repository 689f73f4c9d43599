import type { ModelSource } from '../../../native/protocol/load.ts';
import type { ModelFile } from './header.ts';

/** What the model process is told of a file. */
export function modelSource({ path, kind, header }: Pick<ModelFile, 'path' | 'kind' | 'header'>): ModelSource {
  const values = Object.entries(header.metadata).flatMap(([key, value]) =>
    typeof value === 'object' ? [] : [[key, value] as const],
  );
  return {
    modelPath: path,
    purpose: kind === 'embedding' ? 'embedding' : 'chat',
    metadata: Object.fromEntries(values),
  };
}
