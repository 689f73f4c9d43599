// Timing through the official client. Servers send text in bursts, so only the start and the end of a request count.
import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import type OpenAI from 'openai';
import type { Timing } from '../../../electron/planner/tune.ts';

export interface Workload {
  promptTokens: number;
  tokens: number;
}

export interface Endpoint {
  client: OpenAI;
  /** The model's file. */
  path: string;
}

/** About that many tokens, since each digit is one. Prompts of different labels share no start that a cache could keep. */
export function promptOf(label: string, tokens: number): string {
  const bytes = createHash('shake256', { outputLength: tokens }).update(label).digest();
  return `${Array.from(bytes, (byte) => byte % 10).join('')}\nIgnore those digits. Write a long story about a river.`;
}

/**
 * Keeps Headroom from drafting, which would race through the loops that random weights fall into. A seeded prompt
 * takes a step more, so there is no seed where nothing is drafted anyway: for one token, or for several clients.
 */
const NO_DRAFTING = { seed: 1 };

async function ask(
  { client, path }: Endpoint,
  content: string,
  tokens: number,
  { seed }: { seed?: number } = {},
): Promise<{ seconds: number; promptTokens: number; tokens: number }> {
  const startMs = performance.now();
  const stream = await client.chat.completions.create({
    model: basename(path, '.gguf'),
    messages: [{ role: 'user', content }],
    max_tokens: tokens,
    temperature: 0,
    seed,
    stream: true,
    stream_options: { include_usage: true },
  });
  let usage: OpenAI.CompletionUsage | null | undefined;
  for await (const chunk of stream) usage = chunk.usage ?? usage;
  if (!usage) throw new Error('The answer came without a count of its tokens.');
  const seconds = (performance.now() - startMs) / 1000;
  return { seconds, promptTokens: usage.prompt_tokens, tokens: usage.completion_tokens };
}

/** Reading is a new prompt with one token. Generating is what further tokens add, once that prompt is cached. */
export async function timeAlone(endpoint: Endpoint, label: string, workload: Workload): Promise<Timing> {
  const prompt = promptOf(label, workload.promptTokens);
  const fresh = await ask(endpoint, prompt, 1);
  const short = await ask(endpoint, prompt, 1, NO_DRAFTING);
  const long = await ask(endpoint, prompt, 1 + workload.tokens, NO_DRAFTING);
  return {
    promptTokensPerSecond: fresh.promptTokens / fresh.seconds,
    tokensPerSecond: (long.tokens - short.tokens) / (long.seconds - short.seconds),
  };
}

/** The tokens a second that clients get in all, from when they ask together until the last has its answer. */
export async function timeTogether(endpoint: Endpoint, labels: string[], workload: Workload): Promise<number> {
  const sampling = labels.length === 1 ? NO_DRAFTING : {};
  const answers = await Promise.all(
    labels.map((label) => ask(endpoint, promptOf(label, workload.promptTokens), workload.tokens, sampling)),
  );
  return answers.reduce((total, { tokens }) => total + tokens, 0) / Math.max(...answers.map(({ seconds }) => seconds));
}
