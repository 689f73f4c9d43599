import { RefusalError } from '../../protocol/errors.ts';
import type { Job } from '../job.ts';
import type { Model } from './model.ts';

/** One vector of unit length for each text. */
export async function embed(
  { vocabulary, sequence, context, options }: Model,
  texts: string[],
  job: Job,
): Promise<{ vectors: number[][]; tokens: number }> {
  // Encoders attend in both directions, so a text must fit one batch: llama.cpp aborts otherwise.
  const limit = Math.min(options.contextSize, options.batchSize);
  const inputs = texts.map((text) => vocabulary.encodeForEmbedding(text));
  for (const [index, { length }] of inputs.entries()) {
    if (length === 0) throw new RefusalError('invalid-input', `Text ${index + 1} is empty.`);
    if (length > limit)
      throw new RefusalError(
        'prompt-too-long',
        `Text ${index + 1} has ${length} tokens, and this model takes ${limit}.`,
      );
  }

  const vectors: number[][] = [];
  for (const tokens of inputs) {
    job.signal.throwIfAborted();
    sequence.clear();
    await sequence.append(tokens, tokens.length);
    const vector = context.getEmbedding(tokens.length);
    const length = Math.hypot(...vector) || 1;
    vectors.push(Array.from(vector, (value) => value / length));
    job.report({ type: 'reading', ratio: vectors.length / inputs.length });
  }
  return { vectors, tokens: inputs.reduce((sum, { length }) => sum + length, 0) };
}
