import type { DatabaseSync } from 'node:sqlite';
import { transaction } from '../../store/transaction.ts';
import { type AttachmentTable, attachmentTable } from './attachments.ts';
import { type ChatTable, chatTable } from './chats.ts';
import { type MessageTable, messageTable } from './messages.ts';

export interface Tables {
  chats: ChatTable;
  messages: MessageTable;
  attachments: AttachmentTable;
  atomically<T>(work: () => T): T;
}

export function openTables(db: DatabaseSync): Tables {
  return {
    chats: chatTable(db),
    messages: messageTable(db),
    attachments: attachmentTable(db),
    atomically: (work) => transaction(db, work),
  };
}
