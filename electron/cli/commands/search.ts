import type { Command } from 'commander';
import * as z from 'zod';
import { numberFlag } from '../load-flags.ts';
import type { Session } from '../session.ts';

export function searchCommand(program: Command, session: Session): void {
  program
    .command('search')
    .description('find the chats that hold these words, on any branch')
    .argument('<words...>', 'all are plain text, and case and accents are ignored')
    .allowUnknownOption()
    .option('--limit <N>', 'the most chats to list', numberFlag(z.int().positive(), 'a whole number above 0'))
    .action((words: string[], { limit }: { limit?: number }) => {
      const hits = session.services().chats.search(words.join(' '), limit);
      session.print(
        hits.map(({ chatId, title, snippet }) => ({ chatId, title, snippet })),
        hits.map(({ title, snippet }) => `${title}\n  ${snippet}`).join('\n\n') || 'No chat holds these words.',
      );
    });
}
