import { join } from 'node:path';
import { importChats } from '../../electron/chats/import/import-chats.ts';
import { type PlainChat, writeChatGptExport } from './chat-exports.ts';
import { tempFolder } from './cli.ts';

/** A new data folder that holds these chats. */
export async function homeWithChats(chats: Iterable<PlainChat>): Promise<string> {
  const home = tempFolder();
  await importChats({ home, path: await writeChatGptExport(join(tempFolder(), 'conversations.json'), chats) });
  return home;
}
