import type { Tool } from '../../protocol/request.ts';
import type { Step } from '../chat/steps.ts';
import { either, GrammarBuilder, literal } from './grammar.ts';
import { findReasoningSyntax, HARMONY } from './reasoning.ts';
import type { ChatTemplate, Message } from './template.ts';

/** A call is written as `before`, the tool's name, `between`, its arguments in JSON, and `after`. */
export interface CallSyntax {
  before: string;
  between: string;
  after: string;
  /** Whether the template itself presents tools, calls and results. */
  isNative: boolean;
}

/** The Hermes form, which most models can follow when a system message shows it. */
const TAUGHT: CallSyntax = {
  before: '<tool_call>\n{"name": "',
  between: '", "arguments": ',
  after: '}\n</tool_call>',
  isNative: false,
};
const HARMONY_CALL: CallSyntax = {
  before: '<|channel|>commentary to=functions.',
  between: ' <|constrain|>json<|message|>',
  after: '',
  isNative: true,
};

/** The forms that templates are known to use, each with what follows the name's JSON arguments. */
const NATIVE: CallSyntax[] = [
  { ...TAUGHT, isNative: true },
  { before: '[TOOL_CALLS]', between: '[ARGS]', after: '', isNative: true },
  { before: '{"name": "', between: '", "parameters": ', after: '}', isNative: true },
];

/** The template's own way to call a tool, found by having it write a call. */
export function findCallSyntax(template: ChatTemplate): CallSyntax {
  if (findReasoningSyntax(template.text) === HARMONY) return HARMONY_CALL;
  const call = { name: 'probe', arguments: '{"key":"value"}', result: 'done' };
  const messages = [{ role: 'user', content: 'Hello' } as const, ...nativeCallMessages('', [call])];
  const written = template.render(messages, { tools: describeTools([{ name: call.name }]) }) ?? '';
  return NATIVE.find(({ before, between }) => written.includes(`${before}${call.name}${between}{"key"`)) ?? TAUGHT;
}

export function describeTools(tools: Tool[]): object[] {
  return tools.map(({ name, description = '', parameters = { type: 'object', properties: {} } }) => ({
    type: 'function',
    function: { name, description, parameters },
  }));
}

/** A system message for templates that know no tools. */
export function teachTools(tools: Tool[]): string {
  return [
    'You can call these tools:',
    ...tools.map((tool) => JSON.stringify(tool)),
    'To call one, answer in this form, and wait for its result:',
    `${TAUGHT.before}TOOL_NAME${TAUGHT.between}{"ARGUMENT": "VALUE"}${TAUGHT.after}`,
  ].join('\n');
}

type FinishedCall = Pick<Step['calls'][number], 'name' | 'arguments' | 'result'>;

/** An assistant's turn that called tools, and their results. */
export function callMessages(content: string, calls: FinishedCall[], syntax: CallSyntax): Message[] {
  if (syntax.isNative) return nativeCallMessages(content, calls);
  const written = calls.map((call) => TAUGHT.before + call.name + TAUGHT.between + call.arguments + TAUGHT.after);
  return [
    { role: 'assistant', content: [content, ...written].filter(Boolean).join('\n') },
    { role: 'user', content: calls.map(({ result }) => `<tool_response>\n${result}\n</tool_response>`).join('\n') },
  ];
}

/** One call a message, with an id of nine characters, suits the strictest templates. */
function nativeCallMessages(content: string, calls: FinishedCall[]): Message[] {
  return calls.flatMap(({ name, arguments: given, result }, index): Message[] => {
    const id = String(index).padStart(9, '0');
    return [
      {
        role: 'assistant',
        content: index === 0 ? content : '',
        tool_calls: [{ id, type: 'function', function: { name, arguments: JSON.parse(given) } }],
      },
      { role: 'tool', content: result, name, tool_call_id: id },
    ];
  });
}

/**
 * The texts by which a call shows itself. From there on the grammar holds the model to the form.
 * Llama 3's calls are bare JSON, which only a tool's name tells from the JSON in an answer.
 */
export function callTriggers(tools: Tool[], { before }: CallSyntax): string[] {
  if (before.startsWith('{')) return tools.map(({ name }) => `${before}${name}"`);
  return before.split('\n', 1);
}

/** A grammar for a call to one of `tools`, or for JSON that follows `jsonSchema` where that is given. */
export function answerGrammar(tools: Tool[], { before, between, after }: CallSyntax, jsonSchema?: object): string {
  const grammar = new GrammarBuilder();
  const calls = tools.map(({ name, parameters }) =>
    [literal(before + name + between), parameters ? grammar.json(parameters) : '"{}"', literal(after)].join(' '),
  );
  return grammar.build(either(jsonSchema ? [grammar.json(jsonSchema), ...calls] : calls));
}

/** Reads a whole call that `answerGrammar` allowed. */
export function parseCall(text: string, { before, between, after }: CallSyntax): { name: string; arguments: string } {
  const nameEnd = text.indexOf(between, before.length);
  return {
    name: text.slice(before.length, nameEnd),
    arguments: JSON.stringify(JSON.parse(text.slice(nameEnd + between.length, text.length - after.length))),
  };
}
