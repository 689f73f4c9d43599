import { type AnswerRequest, type Message, textMessage, type TextPart } from '../contract/answer.ts';
import { textOf } from '../contract/chat-helpers.ts';
import type { ChatSettings, Passage } from '../contract/chats.ts';
import type { AttachedText } from './tables/attachments.ts';

export interface PastMessage {
  role: 'user' | 'assistant';
  parts: TextPart[];
  files: AttachedText[];
}

/** One turn for each message, so that the engine's count of dropped turns is a count of messages. */
export function requestFor(settings: ChatSettings, past: PastMessage[], passages: Passage[] = []): AnswerRequest {
  const newestQuestion = past.findLast((message) => message.role === 'user');
  const turns = past.map((message) => turnOf(message, message === newestQuestion ? passages : []));
  const system: Message[] = settings.systemPrompt.trim() ? [textMessage('system', settings.systemPrompt)] : [];
  return { prompt: [...system, ...turns], sampling: settings.sampling, reasoning: settings.reasoning };
}

function turnOf({ role, parts, files }: PastMessage, passages: Passage[]): Message {
  if (role === 'assistant') return { role, parts };
  const blocks = [
    ...files.filter((file) => !file.passagesOnly).map((file) => quote('file', file.name, file.text)),
    ...passages.map((passage) => quote('passage', passage.fileName, passage.text)),
    textOf(parts),
  ];
  return textMessage(role, blocks.filter(Boolean).join('\n\n'));
}

function quote(tag: string, fileName: string, text: string): string {
  return `<${tag} name=${JSON.stringify(fileName)}>\n${text}\n</${tag}>`;
}
