import { RefusalError } from '../protocol/errors.ts';
import type { LoadOptions } from '../protocol/load.ts';
import type { Job } from './job.ts';
import type { RunningModel } from './loop.ts';

/** One vector of unit length for each text. */
export async function embed(
  model: RunningModel,
  options: LoadOptions,
  texts: string[],
  job: Job,
): Promise<{ vectors: number[][]; tokens: number }> {
  // Encoders attend in both directions, so a text must fit one batch: llama.cpp aborts otherwise.
  const limit = Math.min(options.contextSize, options.batchSize);
  const inputs = texts.map((text, index) => {
    const tokens = model.vocabulary.encodeForEmbedding(text);
    if (tokens.length === 0) throw new RefusalError('invalid-input', `Text ${index + 1} is empty.`);
    if (tokens.length <= limit) return tokens;
    throw new RefusalError(
      'prompt-too-long',
      `Text ${index + 1} has ${tokens.length} tokens, and this model takes ${limit}.`,
    );
  });

  const vectors: number[][] = [];
  for (const batch of inBatches(inputs, options.slots, limit)) {
    vectors.push(...(await model.embed(batch, job)).map(toUnitLength));
    job.report({ type: 'reading', ratio: vectors.length / inputs.length });
  }
  return { vectors, tokens: inputs.reduce((sum, { length }) => sum + length, 0) };
}

function* inBatches(inputs: number[][], maxTexts: number, maxTokens: number): Generator<number[][]> {
  const batch: number[][] = [];
  for (const input of inputs) {
    if (batch.length === maxTexts || batch.flat().length + input.length > maxTokens) yield batch.splice(0);
    batch.push(input);
  }
  if (batch.length > 0) yield batch;
}

function toUnitLength(vector: ArrayLike<number>): number[] {
  const values = Array.from(vector);
  const length = Math.hypot(...values) || 1;
  return values.map((value) => value / length);
}
