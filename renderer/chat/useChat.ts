import { useEffect, useState } from 'react';
import { applyChatUpdate } from '../../electron/contract/chat-helpers.ts';
import type { ChatView } from '../../electron/contract/chats.ts';
import { openChat } from '../navigation.ts';
import { rpc } from '../rpc.ts';

/** The chat as it changes; null until it has arrived. A chat that is deleted gives way to a blank one. */
export function useChat(chatId: string): ChatView | null {
  const [view, setView] = useState<ChatView | null>(null);

  useEffect(() => {
    const watching = new AbortController();
    async function follow(): Promise<void> {
      for await (const update of await rpc.chats.watch({ chatId }, { signal: watching.signal })) {
        if (update.type === 'view' && !update.view) return openChat(await rpc.chats.create());
        setView((current) => applyChatUpdate(current, update));
      }
    }
    void follow();
    void rpc.chats.open({ chatId });
    return () => watching.abort();
  }, [chatId]);

  return view;
}
