import { z } from 'zod';
import {
  type Generation,
  generationSchema,
  nullAsAbsent,
  oneOrMany,
  only,
  parseFields,
  toGeneration,
} from './fields.ts';

const completionSchema = nullAsAbsent(
  generationSchema.extend({
    prompt: oneOrMany(z.array(z.string('Give text, not tokens.').min(1)).length(1, 'Give one prompt a request.')),
    best_of: only(1),
    echo: only(false),
    suffix: only(''),
  }),
);

export function parseCompletion(body: unknown): Generation {
  const fields = parseFields(completionSchema, body);
  return toGeneration(fields, { prompt: fields.prompt.join('') });
}
