import type { TextPart } from '../../contract/answer.ts';
import type { Tables } from '../tables/index.ts';

/** The branch on show, as a document. */
export function markdownOf({ chats, messages, attachments }: Tables, chatId: string): { title: string; text: string } {
  const { title, settings, shownMessageId } = chats.get(chatId);
  const turns = messages
    .tree(chatId)
    .branchThrough(shownMessageId)
    .flatMap((id) => {
      const { role, parts, details } = messages.get(id);
      const files = attachments.list(chatId, id).map((file) => `Attached: ${file.name}`);
      return [`## ${role === 'user' ? 'You' : (details.modelName ?? 'Assistant')}`, ...files, ...parts.map(blockOf)];
    });
  const system = settings.systemPrompt ? ['## System prompt', settings.systemPrompt] : [];
  return { title, text: `${[`# ${title}`, ...system, ...turns].filter(Boolean).join('\n\n')}\n` };
}

function blockOf({ kind, text }: TextPart): string {
  return kind === 'text' ? text.trimEnd() : `Reasoning:\n\n${text.trim()}`.replace(/^/gm, '> ');
}
