import { randomUUID } from 'node:crypto';
import { openTables } from '../../electron/chats/tables/index.ts';
import { openDatabase } from '../../electron/store/database.ts';

const PARAGRAPH = 'A river carries **water**, silt and stories from the hills down to the sea, and it never stops. '.repeat(3);
const LIST = '- The source\n- The middle course\n- The `delta`';
const CODE = '```js\nfunction flow(area, speed) {\n  return area * speed;\n}\n```';

/** Adds a chat of each length, named "Chat of N". Its messages begin "Question 0", "Answer 1" and so on. */
export function seedChats(home: string, lengths: number[]): void {
  const db = openDatabase(home);
  const { chats, messages, atomically } = openTables(db);
  const stamp = () => ({ origin: randomUUID(), createdAtMs: Date.now() });
  atomically(() => {
    for (const length of lengths) {
      const settings = { systemPrompt: '', sampling: {} };
      const chatId = chats.add({ ...stamp(), title: `Chat of ${length}`, pinned: false, settings, draft: '', updatedAtMs: Date.now() });
      let parentId: number | null = null;
      for (let index = 0; index < length; index++) {
        const role = index % 2 === 0 ? 'user' : 'assistant';
        const text = role === 'user' ? `Question ${index}: how do rivers work?` : [`Answer ${index}`, PARAGRAPH, LIST, CODE].join('\n\n');
        parentId = messages.add(chatId, parentId, { ...stamp(), role, status: 'done', parts: [{ kind: 'text', text }], details: {} });
      }
    }
  });
  db.close();
}
