import type { Core } from '../core.ts';
import type { EngineApi } from '../engine/engine-api.ts';
import type { Models } from '../models/models.ts';

export interface ApiSwitch {
  close(): Promise<void>;
}

export function createApiSwitch(_core: Core, _uses: { engine: EngineApi; models: Models }): ApiSwitch {
  return { close: async () => {} };
}
