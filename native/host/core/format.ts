import type { Message } from '../../protocol/message.ts';
import type { AnswerRequest } from '../../protocol/request.ts';
import { unescaped } from '../chat/vocabulary.ts';
import { blaming } from '../chat/refusals.ts';
import type { Applied, Parsed, Parser } from './addon.ts';
import { type Constraint, constraintOf, FREE } from './constraint.ts';
import type { Model } from './model.ts';
import { refuseDeepNesting } from './nesting.ts';
import { ParserTree } from './parser-tree.ts';
import { SchemaGaps } from './schema-gaps.ts';
import { withNullArguments } from './spelled-arguments.ts';
import { withStandIn } from './stand-in.ts';
import type { Rendered } from './template.ts';
import { splitThought, THINK_TAGS } from './think-tags.ts';
import { tolerantParser, tryParse } from './tolerant-parser.ts';

/** How a model writes one answer: what holds it to a form, and how to read it. */
export interface AnswerFormat extends Constraint {
  /** Undefined while the answer may end inside a marker. */
  parse(answer: string, isFinal: boolean): Parsed | undefined;
  /** Control tokens are hidden, unless they are part of the format. */
  shows(controlToken: string): boolean;
  /** Texts with which the model ends its turn. */
  endings: string[];
  /** Some of llama.cpp's grammars allow several calls whatever it is told. */
  maxCalls: number;
}

export const BARE_TEXT: AnswerFormat = {
  ...FREE,
  parse: (text) => ({ reasoning: '', text, calls: [] }),
  shows: () => false,
  endings: [],
  maxCalls: 0,
};

/** `turns` and `request` are escaped. `plain` is what the template made of them, for an answer of text alone. */
export function answerFormat(model: Model, turns: Message[], request: AnswerRequest, plain: Rendered): AnswerFormat {
  const { addon, template } = model;
  const { tools = [], jsonSchema, toolChoice = 'auto' } = request;
  // A model that is made to call, in a form that it has just been taught, may never stop.
  const { parallelToolCalls = !(plain.isTaught && toolChoice === 'required') } = request;
  const gaps = new SchemaGaps();
  // The format depends on the newest turn at most, and the older ones would only take time.
  const newestQuestion = turns.findLastIndex(({ role }) => role === 'user');
  const newest = turns.slice(Math.max(0, newestQuestion));

  function forCalls(choice: 'auto' | 'required'): Applied {
    const marked = tools.map((tool) => ({ ...tool, parameters: tool.parameters && gaps.mark(tool.parameters) }));
    const changed = { ...request, jsonSchema: undefined, tools: marked, toolChoice: choice, parallelToolCalls };
    return plain.isTaught ? withStandIn(model, plain, changed) : template.apply(newest, changed, false);
  }
  function forJson(schema: object): Applied {
    const changed = { ...request, tools: undefined, jsonSchema: gaps.mark(schema) };
    const own = template.apply(newest, changed, plain.isTaught);
    return withBareJson(own.grammar ? own : withStandIn(model, plain, changed));
  }
  const parserOf = ({ chat_parser, chat_format, generation_prompt }: Applied): Parser =>
    addon.openParser(unescaped(chat_parser), chat_format, unescaped(generation_prompt));

  const json = jsonSchema && blaming('jsonSchema', () => forJson(jsonSchema));
  const [free, forced] = blaming('tools', () => [
    tools.length > 0 ? forCalls('auto') : undefined,
    tools.length > 0 && (json || toolChoice === 'required') ? forCalls('required') : undefined,
  ]);
  const constraint = blaming(json ? 'jsonSchema' : 'tools', () =>
    constraintOf(addon, { free, forced, json }, request, gaps),
  );

  const calls = free && { ...free, chat_parser: withNullArguments(new ParserTree(free.chat_parser), tools).toString() };
  const parseFreely = tolerantParser(parserOf(calls ?? plain), () => parserOf(plain));
  const jsonParser = json && parserOf(json);
  const isOpen = plain.prompt.trimEnd().endsWith(THINK_TAGS.start) && !request.answerSoFar?.length;
  const formats = [plain, free, json].filter((format) => format !== undefined);
  const markers = formats.flatMap(({ preserved_tokens }) => preserved_tokens);
  const literals = formats.flatMap(({ chat_parser }) => new ParserTree(chat_parser).literals).join(' ');
  return {
    ...constraint,
    endings: plain.stop,
    maxCalls: parallelToolCalls ? Infinity : 1,
    parse(answer, isFinal) {
      if (json || free) refuseDeepNesting(plain.generation_prompt + answer);
      const parsed = jsonParser && !free ? undefined : parseFreely(answer, isFinal);
      // Where a call may be bare JSON too, only text that can't be one is the answer's.
      const isText = !parsed || (parsed.calls.length === 0 && (parsed.text.trim() !== '' || isFinal));
      if (jsonParser && isText) return tryParse(jsonParser, answer, true) ?? parsed;
      return template.reasoningTags || !parsed ? parsed : splitThought(parsed, { isOpen, isFinal });
    },
    shows: (token) =>
      [...markers, ...Object.values(THINK_TAGS)].includes(token) ||
      (literals.includes(token) && !plain.generation_prompt.includes(token)),
  };
}

/** A code fence costs tokens unseen, and a given start of the JSON has none. It stays allowed where a format expects it. */
function withBareJson(json: Applied): Applied {
  const tree = new ParserTree(json.chat_parser).dropChoice('```json').makeOptional(['```json', '```']);
  return { ...json, chat_parser: tree.toString() };
}
