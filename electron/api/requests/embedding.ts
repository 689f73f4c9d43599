import * as z from 'zod';
import { ignored, modelField, nullAsAbsent, oneOrMany, parseFields, textsSchema } from './fields.ts';

const MAX_INPUTS = 2048;

const embeddingSchema = nullAsAbsent(
  z.strictObject({
    model: modelField,
    input: oneOrMany(textsSchema.min(1).max(MAX_INPUTS)),
    encoding_format: z.enum(['float', 'base64']).default('float'),
    dimensions: z.int().min(1).optional(),
    user: ignored,
  }),
);

export type EmbeddingRequest = z.output<typeof embeddingSchema>;

export const parseEmbedding = (body: unknown): EmbeddingRequest => parseFields(embeddingSchema, body);
