import { promptTooLongMessage, RefusalError } from '../../protocol/errors.ts';
import type { AnswerRequest, ContextUse } from '../../protocol/request.ts';
import { type Draft, fitDraft, type Room } from './fit.ts';

/** The share of the context that is kept free for an answer. */
const ANSWER_SHARE = 1 / 8;
/** A question is left whole while this many tokens remain. */
const MIN_ANSWER_TOKENS = 16;
/** Without a limit of its own, an answer that has filled the context this often is going in circles. */
export const MAX_ANSWER_CONTEXTS = 4;

export interface FittedPrompt {
  tokens: number[];
  use: ContextUse;
}

export interface Fitting extends Pick<AnswerRequest, 'maxTokens' | 'overflow'> {
  contextSize: number;
  encode(draft: Draft): number[];
}

/** As much as fits, with room for the answer to start. */
export function fitPrompt(draft: Draft, fitting: Fitting): FittedPrompt {
  const { contextSize, maxTokens = Infinity } = fitting;
  const wanted = contextSize - Math.max(1, Math.min(maxTokens, Math.ceil(ANSWER_SHARE * contextSize)));
  const fitted = fit(draft, fitting, { wanted, limit: Math.max(wanted, contextSize - MIN_ANSWER_TOKENS) });
  if (fitted?.tokens.length === 0) throw new RefusalError('invalid-input', 'The prompt is empty.');
  if (fitted) return fitted;
  throw new RefusalError('prompt-too-long', promptTooLongMessage(fitting.encode(draft).length, contextSize));
}

/** Makes room for an answer that has filled the context, if there is any to make. */
export function refitPrompt(draft: Draft, fitting: Fitting): FittedPrompt | undefined {
  if (fitting.overflow === 'refuse') return undefined;
  const wanted = Math.floor(fitting.contextSize * (1 - 2 * ANSWER_SHARE));
  return fit(draft, fitting, { wanted, limit: wanted });
}

function fit(draft: Draft, { contextSize, overflow, encode }: Fitting, room: Room): FittedPrompt | undefined {
  const fitted =
    overflow === 'refuse'
      ? { ...draft, droppedTurns: 0, questionCut: false }
      : fitDraft(draft, room, (candidate) => encode(candidate).length);
  if (!fitted) return undefined;
  const tokens = encode(fitted);
  const { droppedTurns, questionCut } = fitted;
  if (tokens.length >= contextSize) return undefined;
  return { tokens, use: { promptTokens: tokens.length, contextSize, droppedTurns, questionCut } };
}
