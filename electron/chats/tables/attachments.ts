import type { DatabaseSync } from 'node:sqlite';
import type { Attachment } from '../../contract/chats.ts';

export interface AttachedText extends Omit<Attachment, 'id'> {
  text: string;
}

/** Files that wait for the next question have null for a message. */
export interface AttachmentTable {
  add(chatId: string, messageId: number | null, file: AttachedText): void;
  list(chatId: string, messageId: number | null): Attachment[];
  read(chatId: string, messageId: number | null): (Attachment & AttachedText)[];
  sendPending(chatId: string, messageId: number, passagesOnly: boolean): void;
  removePending(chatId: string, id: number): void;
}

type Row = Omit<Attachment, 'passagesOnly'> & { passagesOnly: number };

const decode = <R extends Row>(row: R): Omit<R, 'passagesOnly'> & Attachment => ({
  ...row,
  passagesOnly: row.passagesOnly === 1,
});

export function attachmentTable(db: DatabaseSync): AttachmentTable {
  const insert = db.prepare(
    'INSERT INTO attachments (chat_id, message_id, name, bytes, passages_only, text) VALUES (?, ?, ?, ?, ?, ?)',
  );
  const columns = 'id, name, bytes, passages_only AS passagesOnly';
  const source = 'FROM attachments WHERE chat_id = ? AND message_id IS ? ORDER BY id';
  const selectNames = db.prepare(`SELECT ${columns} ${source}`);
  const selectTexts = db.prepare(`SELECT ${columns}, text ${source}`);

  return {
    add: (chatId, messageId, { name, bytes, passagesOnly, text }) =>
      void insert.run(chatId, messageId, name, bytes, Number(passagesOnly), text),
    list: (chatId, messageId) => (selectNames.all(chatId, messageId) as Row[]).map(decode),
    read: (chatId, messageId) => (selectTexts.all(chatId, messageId) as (Row & { text: string })[]).map(decode),
    sendPending(chatId, messageId, passagesOnly) {
      const sql = 'UPDATE attachments SET message_id = ?, passages_only = ? WHERE chat_id = ? AND message_id IS NULL';
      db.prepare(sql).run(messageId, Number(passagesOnly), chatId);
    },
    removePending(chatId, id) {
      db.prepare('DELETE FROM attachments WHERE id = ? AND chat_id = ? AND message_id IS NULL').run(id, chatId);
    },
  };
}
