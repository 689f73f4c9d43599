import type { ModelRef } from '../../electron/contract/answer.ts';

export function useChatModels(): ModelRef[] {
  return [];
}
