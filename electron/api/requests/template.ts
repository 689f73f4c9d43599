import * as z from 'zod';
import { type AnswerRequest, REASONING_EFFORTS } from '../../contract/answer.ts';
import { unsupportedField } from '../errors.ts';

/** Through these a template gets the conversation itself. */
const RESERVED_VARIABLES = ['messages', 'tools', 'bos_token', 'eos_token', 'add_generation_prompt'];

export const effortSchema = z.enum(['none', ...REASONING_EFFORTS]);
export const variablesSchema = z.looseObject({ enable_thinking: z.boolean().nullish() });

/** What a request tells the chat template, besides its messages and tools. */
export function toTemplateChoices(
  effort: z.output<typeof effortSchema> | undefined,
  { enable_thinking: isThinking, ...variables }: z.output<typeof variablesSchema> = {},
): Pick<AnswerRequest, 'reasoning' | 'reasoningEffort' | 'templateVariables'> {
  const reserved = RESERVED_VARIABLES.find((name) => name in variables);
  if (reserved) throw unsupportedField(['chat_template_kwargs', reserved], 'Headroom sets this variable itself.');
  const reasoning = isThinking ?? (effort && effort !== 'none');
  return {
    reasoning,
    reasoningEffort: reasoning && effort !== 'none' ? effort : undefined,
    templateVariables: Object.keys(variables).length > 0 ? variables : undefined,
  };
}
