// Streamed generation through the API against llama-server's, as one client sees both. Usage: api [ROUNDS] [THREADS]
import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import OpenAI from 'openai';
import { startLlamaServer } from '../support/llama-server.ts';
import { realChatModel } from '../support/real-models.ts';
import { serve } from '../support/serve.ts';
import { shapeModel } from '../support/shapes.ts';
import { medianOfRounds, printHeading, printRow, times } from './support/figures.ts';

const [rounds = '5', threads = String(availableParallelism())] = process.argv.slice(2);
const CONTEXT = '2048';

/** From the first piece to the last. A seed keeps Headroom from drafting, which llama-server doesn't do either. */
async function tokensPerSecond(client: OpenAI, model: string, maxTokens: number): Promise<number> {
  const stream = await client.chat.completions.create({
    model,
    messages: [{ role: 'user', content: 'Write a long story about a river.' }],
    max_tokens: maxTokens,
    temperature: 0,
    seed: 1,
    stream: true,
    stream_options: { include_usage: true },
  });
  const arrivalsMs: number[] = [];
  let tokens = 0;
  for await (const { choices, usage } of stream) {
    if (choices[0]?.delta.content) arrivalsMs.push(performance.now());
    tokens = usage?.completion_tokens ?? tokens;
  }
  return (1000 * (tokens - 1)) / (Math.max(...arrivalsMs) - Math.min(...arrivalsMs));
}

async function compare(path: string, maxTokens: number): Promise<void> {
  await using headroom = await serve([path, '--backend', 'cpu', '--threads', threads, '--context', CONTEXT]);
  await using peer = await startLlamaServer(path, ['--threads', threads, '--ctx-size', CONTEXT, '--parallel', '1']);
  const peerClient = new OpenAI({ baseURL: peer.url, apiKey: 'none' });
  const model = basename(path, '.gguf');
  const round = async (tokens: number): Promise<Record<'ours' | 'theirs' | 'ratio', number>> => {
    const ours = await tokensPerSecond(headroom.client, model, tokens);
    const theirs = await tokensPerSecond(peerClient, model, tokens);
    return { ours, theirs, ratio: ours / theirs };
  };
  await round(8);
  const { ours, theirs, ratio } = await medianOfRounds(Number(rounds), () => round(maxTokens));
  printRow(model, ours, theirs, times(ratio));
}

printHeading(
  `Streamed tokens a second, ${threads} threads`,
  'Headroom',
  'llama-server',
  'Ratio (target 0.95× or more)',
);
await compare(await shapeModel('llama-1b'), 48);
await compare(await realChatModel(), 128);
