import type { AnswerRequest } from '../../protocol/request.ts';
import { type Message, textMessage, textOf } from '../../protocol/message.ts';
import type { ChatFormat } from './chat-format.ts';
import type { Draft } from '../chat/fit.ts';
import { fitPrompt, type FittedPrompt, type Fitting, refitPrompt } from '../chat/fitted-prompt.ts';
import type { ReaderState } from './reader.ts';
import { endsInReasoning } from './reasoning.ts';
import type { Vocabulary } from '../chat/vocabulary.ts';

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

  fit(contextSize: number): FittedPrompt {
    return fitPrompt({ turns: this.#turns, answer: this.#opening }, this.#fitting(contextSize));
  }

  refit(contextSize: number, written: string): FittedPrompt | undefined {
    return refitPrompt({ turns: this.#turns, answer: this.#opening + written }, this.#fitting(contextSize));
  }

  #fitting(contextSize: number): Fitting {
    return { ...this.#request, contextSize, encode: (draft) => this.#encode(draft) };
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
