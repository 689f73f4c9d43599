import { ChevronLeft, ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Message } from '../../electron/contract/chats.ts';
import { rpc } from '../rpc.ts';
import { IconButton } from '../ui/Button.tsx';
import { classes } from '../ui/classes.ts';

/** A message and its place in a chat. */
export interface MessageProps {
  chatId: string;
  message: Message;
  siblings: number[] | undefined;
  isLast: boolean;
}

/** Controls that show when the pointer or the focus is on their message. */
export function OnHover({ always, children }: { always?: boolean; children: ReactNode }) {
  const hidden =
    'opacity-0 group-focus-within/row:opacity-100 group-hover/row:opacity-100 has-aria-expanded:opacity-100';
  return <div className={classes('flex min-w-0 items-center transition-opacity', !always && hidden)}>{children}</div>;
}

export function BranchArrows({ chatId, message, siblings }: MessageProps) {
  if (!siblings) return null;
  const index = siblings.indexOf(message.id);
  const arrow = (messageId: number | undefined) => ({
    isDisabled: messageId === undefined,
    onPress: () => messageId !== undefined && rpc.chats.show({ chatId, messageId }),
  });
  return (
    <div className="flex items-center text-xs whitespace-nowrap text-muted tabular-nums">
      <IconButton size="sm" icon={ChevronLeft} label="Previous version" {...arrow(siblings[index - 1])} />
      {index + 1} / {siblings.length}
      <IconButton size="sm" icon={ChevronRight} label="Next version" {...arrow(siblings[index + 1])} />
    </div>
  );
}
