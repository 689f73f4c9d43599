import { join } from 'node:path';
import { writeChatGptExport } from './chat-exports.ts';
import { runCli, tempFolder } from './cli.ts';

const PARAGRAPH = 'A river carries **water**, silt and stories from the hills down to the sea, and it never stops. ';
const LIST = '- The source\n- The middle course\n- The `delta`';
const CODE = '```js\nfunction flow(area, speed) {\n  return area * speed;\n}\n```';

/** An answer with prose, a list and code. */
export const typicalAnswer = (index: number): string =>
  [`Answer ${index}`, PARAGRAPH.repeat(3), LIST, CODE].join('\n\n');

/** A data folder with a chat of each length, named "Chat of N". Its messages begin "Question 0", "Answer 1" and so on. */
export async function homeWithChats(lengths: number[]): Promise<string> {
  const home = tempFolder();
  const textAt = (index: number): string =>
    index % 2 === 0 ? `Question ${index}: how do rivers work?` : typicalAnswer(index);
  const chats = lengths.map((length) => ({
    id: `Chat of ${length}`,
    texts: Array.from({ length }, (_, index) => textAt(index)),
  }));
  const { exitCode, stderr } = await runCli(
    ['import', await writeChatGptExport(join(tempFolder(), 'chats.json'), chats)],
    { home },
  );
  if (exitCode !== 0) throw new Error(stderr);
  return home;
}
