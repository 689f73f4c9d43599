import type { Tool } from '../../protocol/request.ts';

// What stands in where a model's own template is missing, or knows no tools.

const CHAT_ML =
  '{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}' +
  '{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}';

const TRANSCRIPT =
  '{% for m in messages %}{{ m.role | capitalize }}: {{ m.content }}\n\n{% endfor %}' +
  '{% if add_generation_prompt %}Assistant:{% endif %}';

export const fallbackTemplate = (knowsChatMl: boolean): string => (knowsChatMl ? CHAT_ML : TRANSCRIPT);

/** A base model ends no turn, but goes on to write the next. */
export const stopStringsOf = (template: string): string[] => (template === TRANSCRIPT ? ['\n\nUser:', '\nUser:'] : []);

/** The Hermes form, which most models can follow when a system message shows it: the name goes after `before`. */
export const TAUGHT_CALL = { before: '<tool_call>\n{"name": "', between: '", "arguments": ', after: '}\n</tool_call>' };

const spellCall = (name: string, given: string): string =>
  TAUGHT_CALL.before + name + TAUGHT_CALL.between + given + TAUGHT_CALL.after;

export const listTools = (tools: Tool[]): string =>
  ['You can call these tools:', ...tools.map((tool) => JSON.stringify(tool))].join('\n');

/** A system message for templates that know no tools. */
export function teachTools(tools: Tool[]): string {
  const example = spellCall('TOOL_NAME', '{"ARGUMENT": "VALUE"}');
  return `${listTools(tools)}\nTo call one, answer in this form, and wait for its result:\n${example}`;
}

/** Calls and their results, as two plain messages. */
export function taughtCallMessages(
  content: string,
  calls: { name: string; arguments: string; result: string }[],
): { role: 'assistant' | 'user'; content: string }[] {
  const written = calls.map((call) => spellCall(call.name, call.arguments));
  return [
    { role: 'assistant', content: [content, ...written].filter(Boolean).join('\n') },
    { role: 'user', content: calls.map(({ result }) => `<tool_response>\n${result}\n</tool_response>`).join('\n') },
  ];
}
