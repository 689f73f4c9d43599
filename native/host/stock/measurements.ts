import type { AnswerRequest } from '../../protocol/request.ts';
import type { Gpu } from '../../protocol/hardware.ts';
import type { Addon } from './addon.ts';
import { type Job, perSecond } from '../job.ts';
import { generate } from './generate.ts';
import type { Model } from './model.ts';
import { Prompt } from './prompt.ts';
import type { HostCalls } from '../../protocol/calls.ts';
import { Sampler } from './sampler.ts';

const RANKED_TOKENS = 20;
const TIMING_TEXT = 'A river starts as rain on high ground, gathers into streams, and carries sand down to the sea. ';
/** Larger than a desktop processor's caches. */
const COPY_BYTES = 128 * 2 ** 20;

export async function rankNextTokens(
  model: Model,
  request: AnswerRequest,
  { report, signal }: Job,
): ReturnType<HostCalls['nextTokens']> {
  const { tokens } = new Prompt(request, model.format, model.vocabulary).fit(model.options.contextSize);
  using sampler = new Sampler(model, { temperature: 1, topK: RANKED_TOKENS, topP: 1, minP: 0, repeatPenalty: 1 });
  model.sequence.clear();
  return await sampler.rank(
    await model.sequence.read(tokens, { signal, onProgress: (ratio) => report({ type: 'reading', ratio }) }),
  );
}

export async function timeModel(
  model: Model,
  size: { promptTokens: number; tokens: number },
  { report, signal }: Job,
): ReturnType<HostCalls['time']> {
  const { sequence, options } = model;
  const words = model.vocabulary.encodeText(TIMING_TEXT);
  const length = Math.max(1, Math.min(size.promptTokens, options.contextSize - size.tokens));
  const prompt = Array.from({ length }, (_, index) => words[index % words.length] ?? 0);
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
  for (; count < size.tokens && !signal.aborted && !(await tokens.next()).done; count++)
    report({ type: 'written', parts: [], tokens: [] });
  return {
    tokensPerSecond: perSecond(count, performance.now() - readAt),
    promptTokensPerSecond: perSecond(length, readAt - startedAt),
  };
}

export function measureBandwidth(
  { headroom }: Addon,
  threads: number,
  gpus: Gpu[],
): { ram: number; vram: number | null } {
  if (!headroom) return { ram: copyBandwidth(), vram: null };
  // A software device would take a minute, to say nothing new.
  const real = gpus.filter(({ isSoftware }) => !isSoftware);
  const gpu = real.find(({ sharesSystemMemory }) => !sharesSystemMemory) ?? real[0];
  return {
    ram: headroom.measureBandwidth(-1, threads),
    vram: (gpu && headroom.measureBandwidth(gpu.index, threads)) || null,
  };
}

/** A rough figure for stock, which can run no graph of ours: one thread reading and writing. */
function copyBandwidth(): number {
  const memory = Buffer.alloc(2 * COPY_BYTES, 1);
  const startedAt = performance.now();
  memory.copyWithin(COPY_BYTES, 0, COPY_BYTES);
  return perSecond(2 * COPY_BYTES, performance.now() - startedAt);
}
