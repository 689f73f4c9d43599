import type { Core } from '../core.ts';
import type { Answerer } from '../contract/answer.ts';
import type { EngineApi } from '../engine/engine-api.ts';

export interface Chats {
  close(): Promise<void>;
}

export function createChats(_core: Core, _uses: { answer: Answerer; engine: EngineApi }): Chats {
  return { close: async () => {} };
}
