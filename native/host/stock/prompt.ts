import type { AnswerRequest, ContextUse } from '../../protocol/request.ts';
import { type Message, textMessage, textOf } from '../../protocol/message.ts';
import { RefusalError } from '../../protocol/errors.ts';
import type { ChatFormat } from './chat-format.ts';
import { type Draft, fitDraft, type Room } from '../chat/fit.ts';
import type { ReaderState } from './reader.ts';
import { endsInReasoning } from './reasoning.ts';
import type { Vocabulary } from '../chat/vocabulary.ts';

/** The share of the context that is kept free for an answer. */
const ANSWER_SHARE = 1 / 8;
/** A question is left whole while this many tokens remain. */
const MIN_ANSWER_TOKENS = 16;

export interface FittedPrompt {
  tokens: number[];
  use: ContextUse;
}

/** A request as the model reads it. */
export class Prompt {
  /** Where in its answer the model starts to write. */
  readonly state: ReaderState;
  readonly #request: AnswerRequest;
  readonly #format: ChatFormat;
  readonly #vocabulary: Vocabulary;
  readonly #turns: Message[];
  readonly #opening: string;
  /** Fitting counts the same text several times in a row. */
  #last: { text: string; tokens: number[] } | undefined;

  constructor(request: AnswerRequest, format: ChatFormat, vocabulary: Vocabulary) {
    // A grammar holds from the first token, which leaves no place for reasoning.
    const isConstrained = request.jsonSchema !== undefined || request.toolChoice === 'required';
    this.#request = isConstrained ? { ...request, reasoning: false } : request;
    this.#format = format;
    this.#vocabulary = vocabulary;
    const parts = request.answerSoFar?.filter(({ text }) => text !== '') ?? [];

    if (typeof request.prompt === 'string') {
      this.#turns = [textMessage('user', request.prompt)];
      this.#opening = parts.map(({ text }) => text).join('');
      this.state = 'text';
      return;
    }
    this.#turns = format.escapeTurns(request.prompt);
    const text = this.#render(this.#turns);
    const isInReasoning = endsInReasoning(text, format.reasoning);
    // Where text has a lead of its own, a tool call comes in its place.
    const skipsReasoning = this.#request.reasoning === false && !(format.reasoning.textLead && request.tools?.length);
    this.#opening = format.spellOpening(text, parts, skipsReasoning);
    const fresh = this.#opening !== '' ? 'text' : isInReasoning ? 'before-reasoning' : 'start';
    this.state = parts.at(-1)?.kind ?? fresh;
  }

  /** All of it, however long. */
  get tokens(): number[] {
    return this.#encode({ turns: this.#turns, answer: this.#opening });
  }

  /** As much as fits, with room for the answer to start. */
  fit(contextSize: number): FittedPrompt {
    const { maxTokens = Infinity } = this.#request;
    const wanted = contextSize - Math.max(1, Math.min(maxTokens, Math.ceil(ANSWER_SHARE * contextSize)));
    const fitted = this.#fit('', contextSize, { wanted, limit: Math.max(wanted, contextSize - MIN_ANSWER_TOKENS) });
    if (fitted?.tokens.length === 0) throw new RefusalError('invalid-input', 'The prompt is empty.');
    if (fitted) return fitted;
    const sizes = `The prompt has ${this.tokens.length} tokens, and the context holds ${contextSize} with the answer.`;
    throw new RefusalError('prompt-too-long', `${sizes} Shorten the prompt or choose a larger context.`);
  }

  /** Makes room for an answer that has filled the context with `written`, if there is any to make. */
  refit(contextSize: number, written: string): FittedPrompt | undefined {
    if (this.#request.overflow === 'refuse') return undefined;
    const wanted = Math.floor(contextSize * (1 - 2 * ANSWER_SHARE));
    return this.#fit(written, contextSize, { wanted, limit: wanted });
  }

  #fit(written: string, contextSize: number, room: Room): FittedPrompt | undefined {
    const draft = { turns: this.#turns, answer: this.#opening + written };
    const fitted =
      this.#request.overflow === 'refuse'
        ? { ...draft, droppedTurns: 0, questionCut: false }
        : fitDraft(draft, room, (candidate) => this.#encode(candidate).length);
    if (!fitted) return undefined;
    const tokens = this.#encode(fitted);
    const { droppedTurns, questionCut } = fitted;
    if (tokens.length >= contextSize) return undefined;
    return { tokens, use: { promptTokens: tokens.length, contextSize, droppedTurns, questionCut } };
  }

  #encode({ turns, answer }: Draft): number[] {
    const text = this.#render(turns) + answer;
    if (this.#last?.text !== text) this.#last = { text, tokens: this.#vocabulary.encodePrompt(text) };
    return this.#last.tokens;
  }

  #render(turns: Message[]): string {
    const [first] = turns;
    return typeof this.#request.prompt === 'string' && first?.role === 'user'
      ? textOf(first.parts)
      : this.#format.render(turns, this.#request);
  }
}
