import { FIELD_REFUSALS, RefusalError } from '../../protocol/errors.ts';
import type { ModelTraits } from '../../protocol/load.ts';
import { isToolCall, type Message, textOf, type TextPart } from '../../protocol/message.ts';
import { type AnswerRequest, REASONING_EFFORTS, type ReasoningEffort } from '../../protocol/request.ts';
import { fallbackTemplate, listTools, stopStringsOf, teachTools } from '../chat/fallback.ts';
import {
  describeTools,
  findSystemRules,
  reasoningSwitches,
  REJECTED_MESSAGES,
  renderJoining,
  showsAll,
  type SystemRules,
  type TemplateMessage,
  UNUSABLE_TEMPLATE,
  withSystemText,
} from '../chat/template-messages.ts';
import { SEAM, type Vocabulary } from '../chat/vocabulary.ts';
import type { Applied, Core, CoreTemplate } from './addon.ts';
import { type CallStyle, templateMessages } from './messages.ts';
import { ParserTree } from './parser-tree.ts';
import { spellThought, THINK_TAGS } from './think-tags.ts';

const HELLO: TemplateMessage[] = [{ role: 'user', content: 'Hello' }];
const PROBE = 'PROBE_WORD';
const USUAL_EFFORTS: ReasoningEffort[] = ['low', 'medium', 'high'];

export type Rendered = Applied & { isTaught: boolean };

/** A model's chat template, and what probing it shows. One that is missing or broken gives way to a general one. */
export class ChatTemplate {
  readonly stopStrings: string[];
  /** Texts that must not be read as tokens where a user wrote them, control tokens aside. */
  readonly markers: string[];
  /** Absent where the template knows no reasoning. */
  readonly reasoningTags: { start: string; end: string } | undefined;
  readonly reasoningTraits: Pick<ModelTraits, 'canToggleReasoning' | 'reasonsByDefault' | 'reasoningEfforts'>;
  readonly #template: CoreTemplate;
  /** How the template behaves when it is told to reason and not to. */
  readonly #hasSwitch: boolean;
  readonly #alwaysOpensReasoning: boolean;
  /** What opens an answer to a question, before its thought. */
  readonly #speaker: string;
  #systemRules: SystemRules | undefined;
  #tools: { knowsCalls: boolean; listsTools: boolean } | undefined;

  constructor(core: Core, vocabulary: Vocabulary, hasOwn: boolean) {
    const fallback = fallbackTemplate(vocabulary.knowsChatMl);
    const own = hasOwn ? openOwn(core) : undefined;
    this.#template = own ?? core.openTemplate(fallback);
    this.stopStrings = own ? [] : stopStringsOf(fallback);

    const [on, off] = [true, false].map((reasoning) =>
      this.#probe({ chat_template_kwargs: reasoningSwitches(reasoning) }),
    );
    const [start = '', end] = [on?.reasoning_budget_start_tag, on?.reasoning_budget_end_tags?.[0]];
    this.reasoningTags = end === undefined ? undefined : { start, end };
    this.markers = [...Object.values(this.reasoningTags ?? THINK_TAGS), ...vocabulary.markersIn(this.#template.source)];
    this.#speaker = on?.generation_prompt.split(start)[0] ?? '';
    this.#hasSwitch = on?.prompt !== off?.prompt;
    this.#alwaysOpensReasoning = off?.prompt.trimEnd().endsWith(start || THINK_TAGS.start) ?? false;
    const reasoningEfforts = this.#findEfforts();
    const reasonsUnasked =
      this.#alwaysOpensReasoning || (!this.#hasSwitch && end !== undefined && reasoningEfforts.length > 0);
    this.reasoningTraits = {
      canToggleReasoning: this.#hasSwitch || reasonsUnasked,
      reasonsByDefault: reasonsUnasked || (this.#hasSwitch && !attempt(() => this.#template.isLikeUntold(false))),
      reasoningEfforts,
    };
  }

  /**
   * The prompt, parser and grammar for a request whose texts are escaped. The model is taught a form for calls where
   * its template has none or can't show these tools, or where `isTaught` says so.
   */
  apply(turns: Message[], request: AnswerRequest, isTaught?: boolean): Rendered {
    const { templateVariables, tools = [], reasoningEffort } = request;
    const usesTools = tools.length > 0 || turns.some(({ parts }) => parts.some(isToolCall));
    const forms =
      isTaught === undefined && usesTools && this.#toolSupport.knowsCalls ? [false, true] : [isTaught ?? true];
    for (const teaches of forms) {
      // A template may reject a level that it doesn't know.
      for (const effort of new Set([reasoningEffort, undefined])) {
        const applied = this.#apply(turns, { ...request, reasoningEffort: effort }, teaches);
        if (applied) return { ...applied, isTaught: teaches };
      }
    }
    const blamesVariables = templateVariables && this.#apply(turns, { ...request, templateVariables: {} }, true);
    throw new RefusalError('invalid-input', blamesVariables ? FIELD_REFUSALS.templateVariables : REJECTED_MESSAGES);
  }

  #apply(turns: Message[], request: AnswerRequest, isTaught: boolean): Applied | undefined {
    const { tools = [], reasoning = this.reasoningTraits.reasonsByDefault || !this.#hasSwitch } = request;
    const offersCalls = tools.length > 0 && !isTaught;
    const opening = this.#opening(request, reasoning);
    const body = {
      ...(offersCalls && { tools: describeTools(tools), tool_choice: request.toolChoice ?? 'none' }),
      parallel_tool_calls: request.parallelToolCalls,
      json_schema: request.jsonSchema,
      reasoning_effort: reasoning ? request.reasoningEffort : undefined,
      chat_template_kwargs: { ...reasoningSwitches(reasoning), ...request.templateVariables },
      ...(opening && {
        add_generation_prompt: false,
        continue_final_message: opening.isInText ? 'content' : 'reasoning_content',
      }),
    };
    const render = (messages: TemplateMessage[]): Applied | undefined =>
      attempt(() => this.#template.apply({ ...body, messages: opening ? [...messages, opening.message] : messages }));

    const rules = (this.#systemRules ??= findSystemRules((messages) => this.#probe({ messages })?.prompt));
    for (const style of isTaught ? (['taught'] as const) : this.#callStyles()) {
      let messages = templateMessages(turns, style);
      if (tools.length > 0 && !(offersCalls && this.#toolSupport.listsTools))
        messages = withSystemText(messages, offersCalls ? listTools(tools) : teachTools(tools));
      const applied = renderJoining(messages, rules, render);
      if (!applied) continue;
      const opened = this.#withWholeOpening(applied);
      return !reasoning && !opening && this.#alwaysOpensReasoning ? this.#withThoughtClosed(opened) : opened;
    }
    return undefined;
  }

  /**
   * llama.cpp takes for the answer's opening what `add_generation_prompt` adds. Its parser then misses a thought that
   * the template opens unasked, and waits for the speaker's name where, as after a tool's result, there is none.
   */
  #withWholeOpening(applied: Applied): Applied {
    const { prompt, generation_prompt: given } = applied;
    const start = this.reasoningTags?.start;
    if (!start || (given !== '' && !given.trimStart().startsWith(start))) return applied;
    const thought = prompt.trimEnd().endsWith(start) ? prompt.slice(prompt.lastIndexOf(start)) : given.trimStart();
    const speaker =
      thought && new ParserTree(applied.chat_parser).literals.includes(this.#speaker) ? this.#speaker : '';
    return { ...applied, generation_prompt: speaker ? speaker + thought : given || thought };
  }

  #withThoughtClosed(applied: Applied): Applied {
    const { end } = this.reasoningTags ?? THINK_TAGS;
    const closing = end === THINK_TAGS.end ? `${end}\n\n` : end;
    // A parser that knows no tags would take this for text.
    const read = this.reasoningTags ? closing : '';
    return { ...applied, prompt: applied.prompt + closing, generation_prompt: applied.generation_prompt + read };
  }

  #callStyles(): CallStyle[] {
    // A template without a form for several calls may show only the first.
    return this.#template.abilities.supports_parallel_tool_calls ? ['together', 'one-by-one'] : ['one-by-one'];
  }

  /** The start of the answer: what is given of it, or the text's channel for a model that would think unasked. */
  #opening(
    { answerSoFar = [], tools = [] }: AnswerRequest,
    reasoning: boolean,
  ): { message: TemplateMessage; isInText: boolean } | undefined {
    const parts: TextPart[] = answerSoFar.filter(({ text }) => text !== '');
    // Where the model chooses between channels, opening the text's would rule out a call.
    const choosesChannel =
      !this.#hasSwitch && !this.#alwaysOpensReasoning && this.reasoningTraits.reasonsByDefault && tools.length === 0;
    const skipsReasoning = !reasoning && choosesChannel;
    if (parts.length === 0 && !skipsReasoning) return undefined;
    const isInText = parts.at(-1)?.kind !== 'reasoning';
    // llama.cpp passes over an empty start, and a seam takes no token.
    const [thought, text] = [textOf(parts, 'reasoning'), parts.length > 0 ? textOf(parts) : SEAM];
    if (this.reasoningTags)
      return { message: { role: 'assistant', content: text, reasoning_content: thought }, isInText };
    const content = spellThought(thought, { isOpen: this.#alwaysOpensReasoning, closes: isInText }) + text;
    return { message: { role: 'assistant', content }, isInText: true };
  }

  get #toolSupport(): { knowsCalls: boolean; listsTools: boolean } {
    if (this.#tools) return this.#tools;
    const applied = this.#probe({ tools: describeTools([{ name: PROBE }]) });
    const tree = applied && new ParserTree(applied.chat_parser);
    return (this.#tools = {
      knowsCalls: tree !== undefined && tree.tagged('tool-name', tree.root).length > 0,
      listsTools: applied?.prompt.includes(PROBE) ?? false,
    });
  }

  #findEfforts(): ReasoningEffort[] {
    if (!/reasoning_(effort|strength)/.test(this.#template.source)) return [];
    const promptFor = (effort: string): string | undefined =>
      this.#probe({ reasoning_effort: effort, chat_template_kwargs: reasoningSwitches(true) })?.prompt;
    if (promptFor(PROBE)?.includes(PROBE)) return USUAL_EFFORTS;
    // Levels that give the same prompt are one, under a name that the template itself has for it.
    const isNamed = (effort: string): boolean => new RegExp(`["']${effort}["']`).test(this.#template.source);
    const levels = [...Map.groupBy(REASONING_EFFORTS, promptFor)].flatMap(([prompt, alike]) =>
      prompt === undefined
        ? []
        : (alike.findLast(isNamed) ?? alike.find((effort) => USUAL_EFFORTS.includes(effort)) ?? []),
    );
    return levels.length > 1 ? REASONING_EFFORTS.filter((effort) => levels.includes(effort)) : [];
  }

  #probe(request: object): Applied | undefined {
    return attempt(() => this.#template.apply({ messages: HELLO, ...request }));
  }
}

function openOwn(core: Core): CoreTemplate | undefined {
  const own = attempt(() => core.openTemplate(''));
  if (own && showsAll((messages) => attempt(() => own.apply({ messages }).prompt), ['user'])) return own;
  console.error(UNUSABLE_TEMPLATE);
  return undefined;
}

/** A template's error may quote the chat, so it goes nowhere. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
