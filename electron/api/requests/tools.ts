import * as z from 'zod';
import type { AnswerRequest, Tool } from '../../contract/answer.ts';
import { badField } from '../errors.ts';
import { isRecord, nullAsAbsent } from './fields.ts';
import { makeEnforceable, requireEnforceable } from './json-schema.ts';

const MAX_TOOLS = 256;

const functionType = z.literal('function', 'Headroom supports only function tools.');

export const toolsSchema = z
  .array(
    z.object({
      type: functionType,
      function: nullAsAbsent(
        z.object({
          name: z.string().regex(/^[\w.-]{1,128}$/, 'Use up to 128 letters, digits, dots, dashes and underscores.'),
          description: z.string().optional(),
          parameters: z.looseObject({}).optional(),
          strict: z.boolean().optional(),
        }),
      ),
    }),
  )
  .max(MAX_TOOLS);

const namedTool = z.object({ type: functionType, function: z.object({ name: z.string() }) });

export const toolChoiceSchema = z.union(
  [
    z.enum(['none', 'auto', 'required']),
    namedTool,
    z.object({
      type: z.literal('allowed_tools'),
      allowed_tools: z.object({ mode: z.enum(['auto', 'required']), tools: z.array(namedTool) }),
    }),
  ],
  'Give "none", "auto", "required" or a function by name.',
);

type Choice = z.output<typeof toolChoiceSchema>;
type OfferedTools = Pick<AnswerRequest, 'tools' | 'toolChoice' | 'parallelToolCalls'>;

export function toOfferedTools(
  given: z.output<typeof toolsSchema> = [],
  choice: Choice = 'auto',
  isParallel?: boolean,
): OfferedTools {
  if (choice === 'none') return {};
  const names = given.map((tool) => tool.function.name);
  const repeated = names.findIndex((name, index) => names.indexOf(name) < index);
  if (repeated !== -1) throw badField(['tools', repeated, 'function', 'name'], 'Another tool has this name.');

  const { mode, chosen } = interpret(choice, names);
  const unknown = chosen.find((name) => !names.includes(name));
  if (unknown !== undefined) throw badField(['tool_choice'], `No tool in "tools" is named "${unknown}".`);
  if (chosen.length === 0 && mode === 'required') throw badField(['tool_choice'], 'There is no tool to call.');

  const tools = given.flatMap(({ function: { name, description, parameters, strict } }, index): Tool[] => {
    if (!chosen.includes(name)) return [];
    if (takesNothing(parameters)) return [{ name, description }];
    // A client that sets `strict` or forces the call relies on the schema. Otherwise it is a hint, as on OpenAI.
    const prepare = strict || mode === 'required' ? requireEnforceable : makeEnforceable;
    prepare(parameters ?? {}, ['tools', index, 'function', 'parameters']);
    return [{ name, description, parameters }];
  });
  // As on OpenAI, a function that is chosen by name is called exactly once.
  const isNamed = typeof choice === 'object' && choice.type === 'function';
  return tools.length > 0 ? { tools, toolChoice: mode, parallelToolCalls: isNamed ? false : isParallel } : {};
}

function interpret(choice: Exclude<Choice, 'none'>, names: string[]): { mode: 'auto' | 'required'; chosen: string[] } {
  if (typeof choice === 'string') return { mode: choice, chosen: names };
  if (choice.type === 'function') return { mode: 'required', chosen: [choice.function.name] };
  return { mode: choice.allowed_tools.mode, chosen: choice.allowed_tools.tools.map((tool) => tool.function.name) };
}

/** As a schema, an empty list of properties allows any. For a tool, clients mean none. */
function takesNothing({ properties, additionalProperties }: Record<string, unknown> = {}): boolean {
  return isRecord(properties) && Object.keys(properties).length === 0 && !additionalProperties;
}
