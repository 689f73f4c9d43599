import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { SearchHit } from '../../electron/contract/chats.ts';
import { queries, rpc } from '../rpc.ts';

export type OpenChat = (chatId: string, messageId?: number) => void;

/** The hits for what is typed, undefined before the first. One search runs at a time, so keystrokes never queue up. */
export function useSearch(typed: string): { hits: SearchHit[] | undefined; isCurrent: boolean } {
  const [query, setQuery] = useState(typed);
  const { data, isFetching } = useQuery(
    queries.chats.search.queryOptions({
      input: { query },
      placeholderData: keepPreviousData,
      gcTime: 0,
      throwOnError: true,
    }),
  );
  if (query !== typed && !isFetching) setQuery(typed);
  return { hits: data, isCurrent: query === typed && !isFetching };
}

export async function openHit({ chatId, messageId }: SearchHit, onOpen: OpenChat): Promise<void> {
  if (messageId !== null) await rpc.chats.show({ chatId, messageId });
  onOpen(chatId, messageId ?? undefined);
}
