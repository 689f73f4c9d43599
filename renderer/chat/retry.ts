import type { Message } from '../../electron/contract/chats.ts';
import { navigation } from '../navigation.ts';
import { rpc } from '../rpc.ts';

/** Finishes the open chat's answer if a failure cut it short, and otherwise loads the model again. */
export async function retry(): Promise<void> {
  const { chatId } = navigation.get();
  const last = chatId ? await lastMessageOf(chatId) : undefined;
  const model = last?.status === 'failed' && last.details.model;
  if (chatId && model) await rpc.chats.continue({ chatId, messageId: last.id, model });
  else await rpc.engine.retry();
}

async function lastMessageOf(chatId: string): Promise<Message | undefined> {
  for await (const update of await rpc.chats.watch({ chatId })) {
    if (update.type === 'view') return update.view?.recent.at(-1);
  }
  return undefined;
}
