import type { AnswerPart, AnswerRequest, Turn } from '../contract/answer.ts';
import { textOf } from '../contract/chat-helpers.ts';
import type { ChatSettings, Passage } from '../contract/chats.ts';
import type { AttachedText } from './tables/attachments.ts';

export interface PastMessage {
  role: 'user' | 'assistant';
  parts: AnswerPart[];
  files: AttachedText[];
}

/** One turn for each message, so that the engine's count of dropped turns is a count of messages. */
export function requestFor(settings: ChatSettings, past: PastMessage[], passages: Passage[] = []): AnswerRequest {
  const newestQuestion = past.findLast((message) => message.role === 'user');
  const turns = past.map((message) => turnOf(message, message === newestQuestion ? passages : []));
  const system: Turn[] = settings.systemPrompt.trim() ? [{ role: 'system', text: settings.systemPrompt }] : [];
  return { prompt: [...system, ...turns], sampling: settings.sampling, reasoning: settings.reasoning };
}

function turnOf({ role, parts, files }: PastMessage, passages: Passage[]): Turn {
  if (role === 'assistant') return { role, parts };
  const blocks = [
    ...files.filter((file) => !file.passagesOnly).map((file) => quote('file', file.name, file.text)),
    ...passages.map((passage) => quote('passage', passage.fileName, passage.text)),
    textOf(parts),
  ];
  return { role, text: blocks.filter(Boolean).join('\n\n') };
}

function quote(tag: string, fileName: string, text: string): string {
  return `<${tag} name=${JSON.stringify(fileName)}>\n${text}\n</${tag}>`;
}
