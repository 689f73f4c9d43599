import { createWriteStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import yazl from 'yazl';

/** A small export of each app, written for these tests in the shape that the app saves. */
export const sampleExport = (name: string): string =>
  join(import.meta.dirname, '../../electron/chats/import/fixtures', name);

export interface PlainChat {
  id: string;
  title?: string;
  atMs?: number;
  /** Questions and answers by turns. */
  texts: string[];
}

/** One chat as ChatGPT exports it. */
export function chatGptChat({ id, title = id, atMs = Date.UTC(2024, 4, 1), texts }: PlainChat): object {
  const nodeId = (index: number): string | null => (index >= 0 && index < texts.length ? `${id}-${index}` : null);
  const nodes = texts.map((text, index) => ({
    id: nodeId(index),
    parent: nodeId(index - 1),
    children: [nodeId(index + 1)].filter(Boolean),
    message: {
      id: nodeId(index),
      author: { role: index % 2 === 0 ? 'user' : 'assistant', name: null, metadata: {} },
      create_time: atMs / 1000,
      content: { content_type: 'text', parts: [text] },
      status: 'finished_successfully',
      metadata: { model_slug: 'gpt-4o' },
      recipient: 'all',
    },
  }));
  const mapping = Object.fromEntries(nodes.map((node) => [node.id, node]));
  return {
    id,
    title,
    create_time: atMs / 1000,
    update_time: atMs / 1000,
    current_node: nodeId(texts.length - 1),
    mapping,
  };
}

export async function writeChatGptExport(path: string, chats: Iterable<PlainChat>): Promise<string> {
  function* pieces(): Generator<string> {
    let separator = '';
    yield '[';
    for (const chat of chats) {
      yield separator + JSON.stringify(chatGptChat(chat));
      separator = ',';
    }
    yield ']';
  }
  await writeFile(path, pieces());
  return path;
}

export async function writeZip(path: string, files: Record<string, string | Buffer>, compress = true): Promise<string> {
  const zip = new yazl.ZipFile();
  for (const [name, content] of Object.entries(files)) zip.addBuffer(Buffer.from(content), name, { compress });
  zip.end();
  await pipeline(zip.outputStream, createWriteStream(path));
  return path;
}

const SYLLABLES =
  'the in er an re on at en nd ti es or te of ed is it al ar st to nt ng se ha as ou io le ve co me'.split(' ');
const VOCABULARY_SIZE = 50_000;

/** The word of that rank, 1 being the most common. */
export function madeUpWord(rank: number): string {
  const digits = [...(rank - 1).toString(SYLLABLES.length)];
  return digits.map((digit) => SYLLABLES[Number.parseInt(digit, SYLLABLES.length)]).join('');
}

/** Chats of 20 messages, the same in every run, with words as unevenly common as a language's. About 27 KB each. */
export function* madeUpChats(count: number): Generator<PlainChat> {
  const words = Array.from({ length: VOCABULARY_SIZE }, (_, index) => madeUpWord(index + 1));
  let seed = 1;
  function word(): string {
    seed = (seed * 48_271) % 2_147_483_647;
    return words[Math.floor(VOCABULARY_SIZE ** (seed / 2_147_483_647)) - 1] ?? '';
  }
  const sentence = (length: number): string => `${Array.from({ length }, word).join(' ')}.`;
  const answer = (): string => Array.from({ length: 6 }, () => `${sentence(25)} ${sentence(25)}`).join('\n\n');
  for (let index = 0; index < count; index++) {
    const texts = Array.from({ length: 20 }, (_, turn) => (turn % 2 === 0 ? sentence(30) : answer()));
    yield { id: `chat-${index}`, title: sentence(4), atMs: Date.UTC(2024, 0, 1) + index * 3_600_000, texts };
  }
}
