import * as z from 'zod';
import { type AnswerRequest, type Message, textMessage, textOf } from '../../contract/answer.ts';
import { type Generation, generationSchema, ignored, nullAsAbsent, only, parseFields, toGeneration } from './fields.ts';
import { requireEnforceable } from './json-schema.ts';
import { messageSchema, toConversation } from './messages.ts';
import { effortSchema, toTemplateChoices, variablesSchema } from './template.ts';
import { toOfferedTools, toolChoiceSchema, toolsSchema } from './tools.ts';

/** llama.cpp's tokenizer takes time with the square of a prompt's control tokens. */
const MAX_MESSAGES = 4096;

const responseFormatSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.enum(['text', 'json_object']) }),
  z.object({
    type: z.literal('json_schema'),
    json_schema: z.object({ description: z.string().nullish(), schema: z.looseObject({}).nullish() }),
  }),
]);

const chatSchema = nullAsAbsent(
  generationSchema.extend({
    messages: z.array(z.unknown()).min(1).max(MAX_MESSAGES).pipe(z.array(messageSchema)),
    max_completion_tokens: z.int().min(1).optional(),
    response_format: responseFormatSchema.optional(),
    tools: toolsSchema.optional(),
    tool_choice: toolChoiceSchema.optional(),
    parallel_tool_calls: z.boolean().optional(),
    reasoning_effort: effortSchema.optional(),
    chat_template_kwargs: variablesSchema.optional(),
    modalities: z.array(z.literal('text', 'Headroom writes only text.')).optional(),
    top_logprobs: only(0),
    verbosity: only('medium'),
    store: ignored,
    metadata: ignored,
    prediction: ignored,
    prompt_cache_key: ignored,
    prompt_cache_options: ignored,
    prompt_cache_retention: ignored,
    safety_identifier: ignored,
    service_tier: ignored,
  }),
);

export function parseChat(body: unknown): Generation {
  const fields = parseFields(chatSchema, body);
  const conversation = toConversation(fields.messages);
  const offered = toOfferedTools(fields.tools, fields.tool_choice, fields.parallel_tool_calls);
  // A forced call leaves no text to shape.
  const format: Partial<AnswerRequest> =
    offered.toolChoice === 'required' ? {} : toFormat(fields.response_format, conversation.prompt);
  const choices = toTemplateChoices(fields.reasoning_effort, fields.chat_template_kwargs);
  // Programs size `max_tokens` for the JSON alone.
  if (format.jsonSchema || offered.toolChoice === 'required') choices.reasoning ??= false;
  return toGeneration(fields, {
    ...conversation,
    ...offered,
    ...format,
    ...choices,
    maxTokens: fields.max_completion_tokens,
  });
}

function toFormat(format: z.output<typeof responseFormatSchema> | undefined, turns: Message[]): Partial<AnswerRequest> {
  if (format?.type !== 'json_schema') return format?.type === 'json_object' ? { jsonSchema: {} } : {};
  const { description, schema } = format.json_schema;
  if (!schema) return { jsonSchema: {} };
  requireEnforceable(schema, ['response_format', 'json_schema', 'schema']);
  // The grammar enforces the shape, but only the prompt can tell the model what the fields mean.
  const instruction = [description, `Answer with JSON that follows this schema:\n${JSON.stringify(schema)}`];
  return {
    jsonSchema: schema,
    prompt: withInstruction(turns, instruction.filter(Boolean).join('\n')),
  };
}

function withInstruction(turns: Message[], instruction: string): Message[] {
  const [first, ...rest] = turns;
  if (first?.role !== 'system') return [textMessage('system', instruction), ...turns];
  return [textMessage('system', `${textOf(first.parts)}\n\n${instruction}`), ...rest];
}
