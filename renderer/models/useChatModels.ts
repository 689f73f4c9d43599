import type { ModelRef } from '../../electron/contract/answer.ts';
import { canChat } from '../../electron/contract/model-wording.ts';
import { queries, useWatch } from '../rpc.ts';
import { localRef } from './library.ts';

/** Every model that can answer now: those on this computer, then those on the user's servers. */
export function useChatModels(): ModelRef[] {
  const library = useWatch(queries.models.watch);
  const servers = useWatch(queries.serving.watchServers);
  return [
    ...(library?.models.filter(canChat).map(localRef) ?? []),
    ...(servers?.flatMap(({ models }) => models) ?? []),
  ];
}
