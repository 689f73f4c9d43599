// Streamed generation through the API against llama-server's on the same libraries. Usage: api [ROUNDS] [THREADS]
import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import OpenAI from 'openai';
import { locateRuntime } from '../../electron/runtime.ts';
import { startLlamaServer } from '../support/llama-server.ts';
import { realChatModel } from '../support/real-models.ts';
import { serve } from '../support/serve.ts';
import { shapeModel } from '../support/shapes.ts';
import { engineServer } from './support/engine-server.ts';
import { medianOfRounds, printHeading, printRow, times } from './support/figures.ts';

const [rounds = '5', threads = String(availableParallelism())] = process.argv.slice(2);
const CONTEXT = '2048';
const program = await engineServer(locateRuntime().engine, 'cpu');

/** From the first piece to the last. A seed keeps Headroom from drafting, which its peers don't do either. */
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

async function compare(path: string, tokens: number): Promise<void> {
  const model = basename(path, '.gguf');
  await using headroom = await serve([path, '--backend', 'cpu', '--threads', threads, '--context', CONTEXT]);
  const flags = ['--threads', threads, '--ctx-size', CONTEXT, '--parallel', '1'];
  await using server = await startLlamaServer(path, flags, program);
  const peer = new OpenAI({ baseURL: server.url, apiKey: 'none' });
  async function round(): Promise<{ ours: number; theirs: number; ratio: number }> {
    const ours = await tokensPerSecond(headroom.client, model, tokens);
    const theirs = await tokensPerSecond(peer, model, tokens);
    return { ours, theirs, ratio: ours / theirs };
  }
  // The first round warms both up.
  await round();
  const { ours, theirs, ratio } = await medianOfRounds(Number(rounds), round);
  printRow(model, ours, theirs, times(ratio));
}

printHeading(`Streamed tokens a second, ${threads} threads`, 'Headroom', 'llama-server', 'Ratio (target 0.95×)');
await compare(await realChatModel(), 128);
await compare(await shapeModel('llama-1b'), 48);
