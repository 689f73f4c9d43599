import type { Core } from '../core.ts';
import type { EngineApi } from '../engine/engine-api.ts';

export interface Models {
  resolve(nameOrPath: string): Promise<{ path: string; name: string }>;
  close(): Promise<void>;
}

export function createModels(_core: Core, _engine: EngineApi): Models {
  return { resolve: async (path) => ({ path, name: path }), close: async () => {} };
}
