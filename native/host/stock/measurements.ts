import type { AnswerRequest } from '../../protocol/request.ts';
import { RANKED_TOKENS } from '../loop.ts';
import { type Job, perSecond } from '../job.ts';
import { generate } from './generate.ts';
import type { Model } from './model.ts';
import { Prompt } from './prompt.ts';
import type { NextTokens, Speed } from '../../protocol/calls.ts';
import { Sampler } from './sampler.ts';

/** Larger than a desktop processor's caches. */
const COPY_BYTES = 128 * 2 ** 20;

export async function rankNextTokens(
  model: Model,
  request: AnswerRequest,
  { report, signal }: Job,
): Promise<NextTokens> {
  const { tokens } = new Prompt(request, model.format, model.vocabulary).fit(model.options.contextSize);
  using sampler = new Sampler(model, { temperature: 1, topK: RANKED_TOKENS, topP: 1, minP: 0, repeatPenalty: 1 });
  model.sequence.clear();
  return await sampler.rank(
    await model.sequence.read(tokens, { signal, onProgress: (ratio) => report({ type: 'reading', ratio }) }),
  );
}

export async function timeModel(
  model: Model,
  prompt: number[],
  maxTokens: number,
  { report, signal }: Job,
): Promise<Speed> {
  const { sequence, options } = model;
  using sampler = new Sampler(model, model.sampling);
  sequence.clear();

  const startedAt = performance.now();
  const output = await sequence.read(prompt, {
    signal,
    isReusable: false,
    onProgress: (ratio) => report({ type: 'reading', ratio }),
  });
  const readAt = performance.now();
  const tokens = generate({ ...options, sequence, sampler, output });
  await tokens.next();
  let count = 0;
  for (; count < maxTokens && !signal.aborted && !(await tokens.next()).done; count++)
    report({ type: 'written', parts: [], tokens: [] });
  return {
    tokensPerSecond: perSecond(count, performance.now() - readAt),
    promptTokensPerSecond: perSecond(prompt.length, readAt - startedAt),
  };
}

/** A rough figure since stock can run no graph of ours: one thread reading and writing. */
export function copyBandwidth(): number {
  const memory = Buffer.alloc(2 * COPY_BYTES, 1);
  const startedAt = performance.now();
  memory.copyWithin(COPY_BYTES, 0, COPY_BYTES);
  return perSecond(2 * COPY_BYTES, performance.now() - startedAt);
}
