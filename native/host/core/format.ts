import { FIELD_REFUSALS, RefusalError } from '../../protocol/errors.ts';
import type { Message } from '../../protocol/message.ts';
import type { AnswerRequest } from '../../protocol/request.ts';
import { SEAM } from '../chat/vocabulary.ts';
import type { Applied, Parsed, Parser } from './addon.ts';
import type { Model } from './model.ts';
import { eitherParser, literalsOf, withoutText } from './parser-tree.ts';
import { SchemaGaps } from './schema-gaps.ts';
import { withStandIn } from './stand-in.ts';
import type { Rendered } from './template.ts';
import { splitThought, THINK_TAGS } from './think-tags.ts';
import { tolerantParser, tryParse } from './tolerant-parser.ts';

/** How a model writes one answer: what holds it to a form, and how to read it. */
export interface AnswerFormat {
  /** Undefined while the answer may end inside a marker. */
  parse(answer: string, isFinal: boolean): Parsed | undefined;
  /** Control tokens are hidden, unless they are part of the format. */
  shows(controlToken: string): boolean;
  /** Texts with which the model ends its turn. */
  endings: string[];
  /** The fields of llama-server's `/completion` that hold the answer to its form. */
  constraint: object;
  /** The end of the prompt, where the grammar covers that too. */
  lead: string;
}

export const BARE_TEXT: AnswerFormat = {
  parse: (text) => ({ reasoning: '', text, calls: [] }),
  shows: () => false,
  endings: [],
  constraint: {},
  lead: '',
};

const unescaped = (text: string): string => text.replaceAll(SEAM, '');

/** `turns` and `request` are escaped. `applied` is what the model's template made of them. */
export function answerFormat(model: Model, turns: Message[], request: AnswerRequest, applied: Rendered): AnswerFormat {
  const { addon, template } = model;
  const { tools = [], jsonSchema } = request;
  // The format depends on the newest turn at most, and the older ones would only take time.
  const newest = turns.slice(
    Math.max(
      0,
      turns.findLastIndex(({ role }) => role === 'user'),
    ),
  );
  const parserOf = ({ chat_parser, chat_format, generation_prompt }: Applied): Parser =>
    addon.openParser(unescaped(chat_parser), chat_format, unescaped(generation_prompt));
  function formatFor(changes: Partial<AnswerRequest>, given?: Applied): Applied {
    const changed = { ...request, jsonSchema: undefined, ...changes };
    const own = given ?? template.apply(newest, changed, applied.isTaught);
    const isLacking = changed.jsonSchema ? !own.grammar : Boolean(changed.tools?.length) && applied.isTaught;
    return isLacking ? withStandIn(model, own, changed) : own;
  }

  const gaps = new SchemaGaps();
  const plain = (): Parser => parserOf(formatFor({ tools: undefined }));
  const main = formatFor({}, applied);
  const toJson =
    jsonSchema &&
    blaming('jsonSchema', () =>
      formatFor({ tools: undefined, jsonSchema: gaps.mark(JSON.parse(unescaped(JSON.stringify(jsonSchema)))) }),
    );
  const mustCall = tools.length > 0 && (request.toolChoice === 'required' || jsonSchema !== undefined);
  const toCalls =
    tools.length > 0 &&
    blaming('tools', () => {
      const marked = tools.map((tool) => ({ ...tool, parameters: tool.parameters && gaps.mark(tool.parameters) }));
      return formatFor({ tools: marked, toolChoice: mustCall ? 'required' : 'auto' });
    });

  const strictParsers = [mustCall && toCalls && withoutText(toCalls.chat_parser), toJson && toJson.chat_parser].filter(
    (parser) => typeof parser === 'string',
  );
  const grammar =
    strictParsers.length > 0 ? addon.grammarOf(strictParsers.reduce(eitherParser), false) : toCalls && toCalls.grammar;
  const shape = toCalls || toJson || main;
  const isLazy = strictParsers.length === 0;

  const parseCalls = tolerantParser(parserOf(main), plain);
  const jsonParser = toJson && parserOf(toJson);
  const isOpen = applied.prompt.trimEnd().endsWith(THINK_TAGS.start) && !request.answerSoFar?.length;
  function parse(answer: string, isFinal: boolean): Parsed | undefined {
    const parsed = tools.length > 0 || !jsonParser ? parseCalls(answer, isFinal) : undefined;
    // Where a call may be bare JSON too, only text that can't be one is the answer's.
    if (jsonParser && (!parsed || (parsed.calls.length === 0 && (parsed.text.trim() !== '' || isFinal))))
      return tryParse(jsonParser, answer, true) ?? parsed;
    return template.reasoningTags || !parsed ? parsed : splitThought(parsed, { isOpen, isFinal });
  }

  const triggers = shape.grammar_triggers.map(({ value }) => value);
  const markers = [...shape.preserved_tokens, ...triggers, ...Object.values(THINK_TAGS)];
  const literals = [main, toJson || main].flatMap(({ chat_parser }) => literalsOf(chat_parser)).join(' ');
  return {
    parse,
    shows: (token) => markers.includes(token) || (literals.includes(token) && !main.generation_prompt.includes(token)),
    endings: main.stop,
    lead: isLazy ? '' : unescaped(shape.generation_prompt),
    constraint: !grammar
      ? {}
      : {
          grammar: gaps.fill(unescaped(grammar)),
          ...(isLazy && {
            grammar_lazy: true,
            grammar_triggers: shape.grammar_triggers,
            preserved_tokens: markers,
            // With these, a call that is only thought about wakes no grammar.
            generation_prompt: unescaped(shape.generation_prompt),
            reasoning_budget_start_tag: shape.reasoning_budget_start_tag,
            reasoning_budget_end_tags: shape.reasoning_budget_end_tags,
          }),
        },
  };
}

export function blaming<T>(field: keyof typeof FIELD_REFUSALS, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const { message } = error as Error;
    throw new RefusalError(
      'invalid-input',
      message.startsWith(FIELD_REFUSALS[field]) ? message : `${FIELD_REFUSALS[field]} ${message}`,
    );
  }
}
