// Apart from the contract, so that the window can use these without loading its schemas.
import type { ChatUpdate, ChatView, ImportSummary } from './chats.ts';
import { MIB } from './units.ts';

export { textOf } from '../../native/protocol/message.ts';

export const MAX_ATTACHMENT_BYTES = 100 * MIB;
export const MAX_TITLE_LENGTH = 200;

/** Everything that an update leaves alone keeps its identity, so only the streaming row renders again. */
export function applyChatUpdate(view: ChatView | null, update: ChatUpdate): ChatView | null {
  if (update.type === 'view') return update.view;
  const { message } = update;
  return view && { ...view, recent: view.recent.map((old) => (old.id === message.id ? message : old)) };
}

export function describeImport({ chats, messages, sources }: ImportSummary): string {
  const from = new Intl.ListFormat('en').format(sources);
  if (messages === 0) return `Nothing new from ${from}.`;
  const count = (number: number, noun: string): string =>
    `${number.toLocaleString('en')} new ${noun}${number === 1 ? '' : 's'}`;
  return `Imported ${chats > 0 ? `${count(chats, 'chat')} and ` : ''}${count(messages, 'message')} from ${from}.`;
}
