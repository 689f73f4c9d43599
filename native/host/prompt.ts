import type { AnswerRequest, ContextUse, Turn } from '../../electron/contract/answer.ts';
import { HeadroomError } from '../../electron/contract/errors.ts';
import type { ChatFormat } from './chat-format.ts';
import { type Draft, fitDraft } from './fit.ts';
import type { ReaderState } from './reader.ts';
import { endsInReasoning } from './reasoning.ts';
import type { Vocabulary } from './vocabulary.ts';

/** The share of the context that is kept free for an answer. */
const ANSWER_SHARE = 1 / 8;
/** A question is left whole while this many tokens remain. */
const MIN_ANSWER_TOKENS = 16;

/** A request as the model reads it. */
export class Prompt {
  /** Where in its answer the model starts to write. */
  readonly state: ReaderState;
  readonly #request: AnswerRequest;
  readonly #format: ChatFormat;
  readonly #vocabulary: Vocabulary;
  readonly #turns: Turn[];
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
      this.#turns = [{ role: 'user', text: request.prompt }];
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

  /** As much as fits. `written` is what the model has added before it filled the context. */
  fit(contextSize: number, written = ''): { tokens: number[]; use: ContextUse } {
    const { maxTokens = Infinity, overflow } = this.#request;
    const reserve = written ? 2 * ANSWER_SHARE * contextSize : Math.min(maxTokens, ANSWER_SHARE * contextSize);
    const wanted = contextSize - Math.max(1, Math.ceil(reserve));
    const limit = written ? wanted : Math.max(wanted, contextSize - MIN_ANSWER_TOKENS);
    const draft = { turns: this.#turns, answer: this.#opening + written };
    const fitted =
      overflow === 'refuse'
        ? { ...draft, droppedTurns: 0, questionCut: false }
        : fitDraft(draft, { wanted, limit }, (candidate) => this.#encode(candidate).length);

    const tokens = this.#encode(fitted ?? draft);
    if (tokens.length === 0) throw new HeadroomError('invalid-input', 'The prompt is empty.');
    if (!fitted || tokens.length >= contextSize) {
      const message = `The prompt has ${tokens.length} tokens, and the context holds ${contextSize} with the answer. Shorten the prompt or choose a larger context.`;
      throw new HeadroomError('prompt-too-long', message);
    }
    return {
      tokens,
      use: {
        promptTokens: tokens.length,
        contextSize,
        droppedTurns: fitted.droppedTurns,
        questionCut: fitted.questionCut,
      },
    };
  }

  #encode({ turns, answer }: Draft): number[] {
    const text = this.#render(turns) + answer;
    if (this.#last?.text !== text) this.#last = { text, tokens: this.#vocabulary.encodePrompt(text) };
    return this.#last.tokens;
  }

  #render(turns: Turn[]): string {
    const [first] = turns;
    return typeof this.#request.prompt === 'string' && first?.role === 'user'
      ? first.text
      : this.#format.render(turns, this.#request);
  }
}
