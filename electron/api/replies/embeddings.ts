import { unsupportedField } from '../errors.ts';
import type { EmbeddingRequest } from '../requests/embedding.ts';

export function embeddingsReply(
  model: string,
  { dimensions, encoding_format: encoding }: EmbeddingRequest,
  { vectors, tokens }: { vectors: number[][]; tokens: number },
): object {
  const data = vectors.map((vector, index) => {
    if (dimensions !== undefined && dimensions !== vector.length) {
      throw unsupportedField(['dimensions'], `This model’s vectors have ${vector.length} dimensions.`);
    }
    const embedding = encoding === 'base64' ? Buffer.from(Float32Array.from(vector).buffer).toString('base64') : vector;
    return { object: 'embedding', index, embedding };
  });
  return { object: 'list', model, data, usage: { prompt_tokens: tokens, total_tokens: tokens } };
}
