// Streamed generation through the API against llama-server's and the bare engine's. Usage: api [ROUNDS] [THREADS]
import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import OpenAI from 'openai';
import { locateRuntime } from '../../electron/runtime.ts';
import { startLlamaServer } from '../support/llama-server.ts';
import { realChatModel } from '../support/real-models.ts';
import { serve } from '../support/serve.ts';
import { shapeModel } from '../support/shapes.ts';
import { medianOfRounds, printHeading, printRow, times } from './support/figures.ts';
import { llamaCpp } from './support/llama-cpp.ts';

const [rounds = '3', threads = String(availableParallelism())] = process.argv.slice(2);
const CONTEXT = '2048';
const WARM_UP_TOKENS = 8;
/** About what the question comes to in a template. */
const PROMPT_TOKENS = 40;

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

async function compare(path: string, tokens: number, peer: string, timePeer: () => Promise<number>): Promise<void> {
  await using headroom = await serve([path, '--backend', 'cpu', '--threads', threads, '--context', CONTEXT]);
  const model = basename(path, '.gguf');
  await tokensPerSecond(headroom.client, model, WARM_UP_TOKENS);
  const { ours, theirs, ratio } = await medianOfRounds(Number(rounds), async () => {
    const turns = { ours: await tokensPerSecond(headroom.client, model, tokens), theirs: await timePeer() };
    return { ...turns, ratio: turns.ours / turns.theirs };
  });
  printRow(model, peer, ours, theirs, times(ratio));
}

async function compareWithServer(path: string, tokens: number): Promise<void> {
  await using server = await startLlamaServer(path, ['--threads', threads, '--ctx-size', CONTEXT, '--parallel', '1']);
  const client = new OpenAI({ baseURL: server.url, apiKey: 'none' });
  await tokensPerSecond(client, 'any', WARM_UP_TOKENS);
  await compare(path, tokens, "conda-forge's llama-server", () => tokensPerSecond(client, 'any', tokens));
}

/** conda-forge builds for the oldest processors, so the fair bar is what the engine's own kernels can do. */
async function compareWithBareEngine(path: string, tokens: number): Promise<void> {
  const tools = await llamaCpp(locateRuntime().engine, 'cpu');
  const timePeer = () => tools.generate(['-m', path, '-t', threads], { promptTokens: PROMPT_TOKENS, tokens });
  await compare(path, tokens, 'llama-bench on the same libraries', timePeer);
}

printHeading(`Streamed tokens a second, ${threads} threads`, 'Peer', 'Headroom', 'Peer', 'Ratio (target 0.95×)');
await compareWithServer(await realChatModel(), 64);
await compareWithBareEngine(await realChatModel(), 128);
await compareWithBareEngine(await shapeModel('llama-1b'), 48);
