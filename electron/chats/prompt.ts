import { type AnswerRequest, isText, type Message, type Part, textMessage } from '../contract/answer.ts';
import { isPicture, textOf } from '../contract/chat-helpers.ts';
import type { ChatSettings, Passage } from '../contract/chats.ts';
import type { AttachedText } from './tables/attachments.ts';

const BETWEEN_BLOCKS = '\n\n';

export interface PastMessage extends Message {
  files: AttachedText[];
}

/**
 * One message for each of the chat's, so that the engine's count of dropped turns is a count of those.
 * `begun` is the answer so far. Its steps that have their results join the prompt, and its last text is continued.
 */
export function requestFor(
  settings: ChatSettings,
  past: PastMessage[],
  passages: Passage[] = [],
  begun: Part[] = [],
): AnswerRequest {
  const { systemPrompt, sampling, reasoning } = settings;
  const newestQuestion = past.findLast((message) => message.role === 'user');
  const prompt = past.map((message) => withFiles(message, message === newestQuestion ? passages : []));
  if (systemPrompt.trim()) prompt.unshift(textMessage('system', systemPrompt));

  const lastStep = begun.findLastIndex((part) => part.kind === 'tool-result') + 1;
  if (lastStep > 0) prompt.push({ role: 'assistant', parts: begun.slice(0, lastStep) });
  const answerSoFar = begun.slice(lastStep).filter(isText);
  const reasoningEffort = reasoning === false ? undefined : settings.reasoningEffort;
  return { prompt, sampling, reasoning, reasoningEffort, ...(answerSoFar.length > 0 && { answerSoFar }) };
}

/** The request that the next question will make, up to where its typed text begins. */
export function requestBeforeQuestion(
  settings: ChatSettings,
  past: PastMessage[],
  files: AttachedText[],
): AnswerRequest {
  const quoted = textOf(withFiles({ role: 'user', parts: [], files }, []).parts);
  return requestFor(settings, [...past, { ...textMessage('user', quoted && quoted + BETWEEN_BLOCKS), files: [] }]);
}

function withFiles({ role, parts, files }: PastMessage, passages: Passage[]): Message {
  if (role === 'assistant') return { role, parts };
  const blocks = [
    ...files.filter((file) => !file.passagesOnly).map((file) => quote('file', file.name, file.text)),
    ...passages.map((passage) => quote('passage', passage.fileName, passage.text)),
    textOf(parts),
  ];
  return {
    role,
    parts: [...parts.filter(isPicture), { kind: 'text', text: blocks.filter(Boolean).join(BETWEEN_BLOCKS) }],
  };
}

function quote(tag: string, fileName: string, text: string): string {
  return `<${tag} name=${JSON.stringify(fileName)}>\n${text}\n</${tag}>`;
}
