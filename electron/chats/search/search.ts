import type { DatabaseSync } from 'node:sqlite';
import type { SearchHit } from '../../contract/chats.ts';
import { searchableText } from './message-text.ts';
import { snippetOf } from './snippet.ts';
import { parseQuery, type Phrase } from './terms.ts';

/** Shorter starts fit too many words to merge within a keystroke. */
const SHORTEST_PREFIX = 3;
const MOST_PHRASES = 64;

type Found = { chatId: string; title: string; updatedAtMs: number; messageId: number | null };

/** The chats with a title or a message that holds every word: titles first, then the newest. */
export function searchChats(db: DatabaseSync, query: string, limit = Infinity): SearchHit[] {
  const phrases = parseQuery(query).slice(0, MOST_PHRASES);
  if (phrases.length === 0) return [];

  const inMessages = onePerChat(findInMessages(db, phrases.map(closeIfShort)), limit);
  const inTitles = onePerChat(findInTitles(db, phrases), limit);
  const newestFirst = [...inMessages.values()].toSorted((a, b) => b.updatedAtMs - a.updatedAtMs);
  const titled = [...inTitles.values()].map((found) => inMessages.get(found.chatId) ?? found);

  const partsOf = db.prepare('SELECT parts FROM messages WHERE id = ?');
  return [...onePerChat([...titled, ...newestFirst], limit).values()].map(({ chatId, title, messageId }) => {
    const row = partsOf.get(messageId);
    const text = row ? searchableText(JSON.parse(String(row.parts))) : title;
    return { chatId, title, messageId, ...snippetOf(text, messageId ? phrases.map(closeIfShort) : phrases) };
  });
}

function closeIfShort({ terms, open }: Phrase): Phrase {
  return { terms, open: open && (terms.at(-1)?.length ?? 0) >= SHORTEST_PREFIX };
}

function onePerChat(rows: Iterable<Found>, limit: number): Map<string, Found> {
  const byChat = new Map<string, Found>();
  for (const row of rows) {
    if (!byChat.has(row.chatId)) byChat.set(row.chatId, row);
    if (byChat.size >= limit) break;
  }
  return byChat;
}

function* findInMessages(db: DatabaseSync, phrases: Phrase[]): Generator<Found> {
  // No term holds a quotation mark, so nothing typed can act as an operator.
  const match = phrases.map(({ terms, open }) => `"${terms.join(' ')}"${open ? '*' : ''}`).join(' ');
  const rows = db.prepare(`
    SELECT chat.id AS chatId, chat.title, chat.updated_at_ms AS updatedAtMs, message.id AS messageId
    FROM message_terms
    CROSS JOIN visible_messages AS message ON message.id = message_terms.rowid
    CROSS JOIN visible_chats AS chat ON chat.id = message.chat_id
    WHERE message_terms MATCH ? ORDER BY message_terms.rowid DESC`);
  yield* rows.iterate(match) as Iterable<Found>;
}

function findInTitles(db: DatabaseSync, phrases: Phrase[]): Found[] {
  const needles = phrases.map(({ terms, open }) => ` ${terms.join(' ')}${open ? '' : ' '}`);
  const statement = db.prepare(`
    SELECT id AS chatId, title, updated_at_ms AS updatedAtMs, NULL AS messageId FROM visible_chats
    WHERE shown_message_id IS NOT NULL AND ${needles.map(() => 'instr(title_terms, ?)').join(' AND ')}
    ORDER BY updated_at_ms DESC`);
  return statement.all(...needles) as Found[];
}
