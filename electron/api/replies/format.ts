import { randomBytes } from 'node:crypto';
import {
  type AnswerPart,
  type AnswerSummary,
  isToolCall,
  type StopReason,
  type ToolCallPart,
} from '../../contract/answer.ts';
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
  whole: (parts, summary) => choice({ text: textOf(parts) }, summary),
  opening: [],
  piece: (part) => choice({ text: textOf([part]) }),
  closing: (summary) => [choice({ text: '' }, summary)],
};

const toolCallOf = ({ id, name, arguments: given }: ToolCallPart): object => ({
  id,
  type: 'function',
  function: { name, arguments: given },
});

export const chatFormat: ReplyFormat = {
  idPrefix: 'chatcmpl-',
  object: 'chat.completion',
  chunkObject: 'chat.completion.chunk',
  whole(parts, summary) {
    const calls = parts.filter(isToolCall).map(toolCallOf);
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
  piece(part) {
    if (isToolCall(part)) return choice({ delta: { tool_calls: [{ index: 0, ...toolCallOf(part) }] } });
    return choice({ delta: part.kind === 'text' ? { content: part.text } : { reasoning_content: part.text } });
  },
  closing: (summary) => [choice({ delta: {} }, summary)],
};

export function usageOf({ promptTokens, tokens, cachedPromptTokens }: AnswerSummary): object {
  return {
    prompt_tokens: promptTokens,
    completion_tokens: tokens,
    total_tokens: promptTokens + tokens,
    prompt_tokens_details: { cached_tokens: cachedPromptTokens },
  };
}
