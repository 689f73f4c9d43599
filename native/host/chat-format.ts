import type { AnswerPart, AnswerRequest, Turn } from '../../electron/contract/answer.ts';
import { textOf } from '../../electron/contract/chat-helpers.ts';
import { HeadroomError } from '../../electron/contract/errors.ts';
import type { GgufHeader } from '../../electron/models/gguf/header.ts';
import { endsInReasoning, findReasoningSyntax, HARMONY, type ReasoningSyntax, spellAnswer } from './reasoning.ts';
import { ChatTemplate, type Message, type TemplateSource } from './template.ts';
import { type CallSyntax, callMessages, describeTools, findCallSyntax, teachTools } from './tools.ts';
import type { Vocabulary } from './vocabulary.ts';

/** How one model writes a conversation: its template, its reasoning and its tool calls. */
export class ChatFormat {
  readonly reasoning: ReasoningSyntax;
  readonly #vocabulary: Vocabulary;
  readonly #template: ChatTemplate;
  #calls: CallSyntax | undefined;

  constructor(
    metadata: GgufHeader['metadata'],
    vocabulary: Vocabulary,
    EngineRenderer?: TemplateSource['EngineRenderer'],
  ) {
    const text = metadata['tokenizer.chat_template'];
    this.#vocabulary = vocabulary;
    this.#template = new ChatTemplate({
      text: typeof text === 'string' ? text : undefined,
      bosText: vocabulary.bosText,
      eosText: vocabulary.eosText,
      knowsChatMl: vocabulary.encodeContinuation('<|im_end|>').length === 1,
      EngineRenderer,
    });
    this.reasoning = findReasoningSyntax(this.#template.text);
  }

  get calls(): CallSyntax {
    return (this.#calls ??= findCallSyntax(this.#template));
  }

  get stopStrings(): string[] {
    return this.#template.stopStrings;
  }

  /** Whether reasoning can be turned on and off, and which the template does when it isn't told. */
  get reasoningTraits(): { canToggleReasoning: boolean; reasonsByDefault: boolean } {
    const [on, off, untold = ''] = [true, false, undefined].map((reasoning) =>
      this.#template.render([{ role: 'user', content: 'Hello' }], switches(reasoning)),
    );
    const isForced = endsInReasoning(untold, this.reasoning) || this.reasoning === HARMONY;
    return { canToggleReasoning: isForced || on !== off, reasonsByDefault: isForced || untold !== off };
  }

  /** Turns whose texts can't be read as control tokens. */
  escapeTurns(turns: Turn[]): Turn[] {
    const { open, close } = this.reasoning;
    const escape = (text: string): string => this.#vocabulary.escape(text, [open, close]);
    return turns.map((turn) =>
      turn.role === 'assistant'
        ? {
            ...turn,
            parts: turn.parts.map((part) => ({ ...part, text: escape(part.text) })),
            toolCalls: turn.toolCalls?.map((call) => this.#escapeData(call)),
          }
        : { ...turn, text: escape(turn.text) },
    );
  }

  /** The prompt up to where the model starts to write. */
  render(turns: Turn[], { tools = [], reasoning }: AnswerRequest): string {
    const messages = turns.flatMap((turn) => this.#messages(turn));
    const variables = switches(reasoning);
    if (tools.length > 0 && this.calls.isNative) variables.tools = describeTools(this.#escapeData(tools));
    else if (tools.length > 0) addToSystem(messages, teachTools(this.#escapeData(tools)));
    const prompt = this.#template.render(messages, variables);
    if (prompt === undefined)
      throw new HeadroomError('invalid-input', "This model's chat template doesn't accept these messages.");
    return prompt;
  }

  /** What follows `prompt`: the answer so far, or with `skipsReasoning` the markers that lead straight to its text. */
  spellOpening(prompt: string, parts: AnswerPart[], skipsReasoning: boolean): string {
    const escaped = parts.map((part) => ({ ...part, text: this.#vocabulary.escape(part.text, []) }));
    const opening: AnswerPart[] = parts.length === 0 && skipsReasoning ? [{ kind: 'text', text: '' }] : escaped;
    return spellAnswer(opening, this.reasoning, endsInReasoning(prompt, this.reasoning));
  }

  #escapeData<T>(data: T): T {
    return JSON.parse(JSON.stringify(data), (_, value) =>
      typeof value === 'string' ? this.#vocabulary.escape(value, []) : value,
    );
  }

  #messages(turn: Turn): Message[] {
    if (turn.role !== 'assistant') return [{ role: turn.role, content: turn.text }];
    // Models are trained on histories without the reasoning of earlier answers.
    const content = textOf(turn.parts);
    return turn.toolCalls?.length
      ? callMessages(content, turn.toolCalls, this.calls)
      : [{ role: 'assistant', content }];
  }
}

/** The two names by which templates turn reasoning on and off. */
function switches(reasoning: boolean | undefined): Record<string, unknown> {
  return reasoning === undefined ? {} : { enable_thinking: reasoning, thinking: reasoning };
}

function addToSystem(messages: Message[], text: string): void {
  if (messages[0]?.role === 'system') messages[0].content += `\n\n${text}`;
  else messages.unshift({ role: 'system', content: text });
}
