import { useState } from 'react';
import { textOf } from '../../electron/contract/chat-helpers.ts';
import type { MessageView } from '../../electron/contract/chats.ts';
import { EARLY_ENDINGS } from './words.ts';

/** Has a screen reader say an answer once, when it ends. One that was finished already stays quiet. */
export function Announcer({ message }: { message: MessageView | undefined }) {
  const [streamedId, setStreamedId] = useState<number>();
  if (message?.status === 'streaming' && message.id !== streamedId) setStreamedId(message.id);
  const hasEnded = message && message.id === streamedId && message.status !== 'streaming';
  return (
    <div aria-live="polite" aria-atomic className="sr-only top-0 select-none">
      {hasEnded && (EARLY_ENDINGS[message.status] ?? textOf(message.parts))}
    </div>
  );
}
