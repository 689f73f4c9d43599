import type { Core } from '../core.ts';
import type { Answerer } from '../contract/answer.ts';

export interface RemoteServers {
  answer: Answerer;
}

export function createRemoteServers(_core: Core): RemoteServers {
  return { answer: () => Promise.reject(new Error('No remote server has been added.')) };
}
