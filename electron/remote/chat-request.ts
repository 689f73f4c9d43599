import type { AnswerRequest, Message } from '../contract/answer.ts';
import { textOf } from '../contract/chat-helpers.ts';

/** Only what the user has set is sent, since a strict server refuses a field that it doesn't know. */
export function toChatRequest(modelId: string, turns: Message[], request: AnswerRequest): object {
  const { sampling = {}, reasoning } = request;
  const begun = textOf(request.answerSoFar ?? []);
  const messages = turns.map((turn) => ({ role: turn.role, content: textOf(turn.parts) }));
  return {
    model: modelId,
    messages: begun ? [...messages, { role: 'assistant', content: begun }] : messages,
    stream: true,
    stream_options: { include_usage: true },
    max_tokens: request.maxTokens,
    stop: request.stop,
    temperature: sampling.temperature,
    top_p: sampling.topP,
    top_k: sampling.topK,
    min_p: sampling.minP,
    repeat_penalty: sampling.repeatPenalty,
    frequency_penalty: sampling.frequencyPenalty,
    presence_penalty: sampling.presencePenalty,
    seed: sampling.seed,
    chat_template_kwargs: reasoning === undefined ? undefined : { enable_thinking: reasoning },
  };
}

/** Leaves out about the older half of a chat, so that it starts with a question. Null if only the newest is left. */
export function withoutOlderHalf(turns: Message[]): Message[] | null {
  const questions = turns.flatMap((turn, index) => (turn.role === 'user' ? [index] : []));
  if (questions.length < 2) return null;
  const start = questions[Math.floor(questions.length / 2)] ?? 0;
  return turns.filter((turn, index) => turn.role === 'system' || index >= start);
}
