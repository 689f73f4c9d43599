import { randomBytes } from 'node:crypto';
import type { AnswerPart, AnswerSummary, StopReason } from '../../contract/answer.ts';
import { textOf } from '../../contract/chat-helpers.ts';

/** How one route words an answer. Each method returns a choice, the first and only one of its reply or chunk. */
export interface ReplyFormat {
  idPrefix: string;
  object: string;
  chunkObject: string;
  whole(parts: AnswerPart[], summary: AnswerSummary): object;
  opening: object[];
  piece(part: AnswerPart): object;
  closing(summary: AnswerSummary): object[];
}

const FINISH_REASONS: Record<StopReason, string> = {
  end: 'stop',
  stopped: 'stop',
  length: 'length',
  'tool-calls': 'tool_calls',
};

export const newId = (prefix: string): string => prefix + randomBytes(12).toString('hex');

function choice(fields: object, summary?: AnswerSummary): object {
  return { index: 0, ...fields, logprobs: null, finish_reason: summary ? FINISH_REASONS[summary.stopReason] : null };
}

export const completionFormat: ReplyFormat = {
  idPrefix: 'cmpl-',
  object: 'text_completion',
  chunkObject: 'text_completion',
  whole: (parts, summary) => choice({ text: parts.map(({ text }) => text).join('') }, summary),
  opening: [],
  piece: ({ text }) => choice({ text }),
  closing: (summary) => [choice({ text: '' }, summary)],
};

function toolCallsOf({ toolCalls }: AnswerSummary): object[] {
  return toolCalls.map((call) => ({
    id: newId('call_'),
    type: 'function',
    function: { name: call.name, arguments: JSON.stringify(call.arguments) },
  }));
}

export const chatFormat: ReplyFormat = {
  idPrefix: 'chatcmpl-',
  object: 'chat.completion',
  chunkObject: 'chat.completion.chunk',
  whole(parts, summary) {
    const calls = toolCallsOf(summary);
    const message = {
      role: 'assistant',
      content: textOf(parts, 'text') || (calls.length > 0 ? null : ''),
      refusal: null,
      reasoning_content: textOf(parts, 'reasoning') || undefined,
      tool_calls: calls.length > 0 ? calls : undefined,
    };
    return choice({ message }, summary);
  },
  opening: [choice({ delta: { role: 'assistant', content: '' } })],
  piece: ({ kind, text }) => choice({ delta: kind === 'text' ? { content: text } : { reasoning_content: text } }),
  closing: (summary) => [
    ...toolCallsOf(summary).map((call, index) => choice({ delta: { tool_calls: [{ index, ...call }] } })),
    choice({ delta: {} }, summary),
  ],
};

export function usageOf({ promptTokens, tokens, cachedPromptTokens }: AnswerSummary): object {
  return {
    prompt_tokens: promptTokens,
    completion_tokens: tokens,
    total_tokens: promptTokens + tokens,
    prompt_tokens_details: { cached_tokens: cachedPromptTokens },
  };
}
