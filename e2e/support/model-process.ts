// The model process on its own, for tests and benchmarks of the engine.
import { join } from 'node:path';
import {
  type AnswerPart,
  type AnswerRequest,
  appendPart,
  type ContextUse,
  isToolCall,
  type Message,
  textMessage,
  textOf,
} from '../../electron/contract/answer.ts';
import type { Backend } from '../../electron/contract/hardware.ts';
import type { Core } from '../../electron/core.ts';
import { type HostProcess, startHostProcess } from '../../electron/engine/process/host-process.ts';
import { readModelFile } from '../../electron/models/gguf/model-file.ts';
import { modelSource } from '../../electron/models/gguf/model-source.ts';
import { ensureEngine } from '../../native/build/ensure.ts';
import type { AnswerAttempt, HostAnswer, JobEvent, JobId, OpenedEngine, Written } from '../../native/protocol/calls.ts';
import type { LoadChoices, LoadedModel, LoadOptions, StateSource } from '../../native/protocol/load.ts';
import { root } from '../../scripts/lib/paths.js';

export const HOST_SOURCE = join(root, 'native', 'host', 'main.ts');

const ON_CPU: LoadChoices = {
  devices: [],
  gpuLayers: 0,
  tensorsInRam: [],
  contextSize: 2048,
  batchSize: 512,
  threads: 1,
  flashAttention: 'auto',
  cacheType: 'f16',
  mmap: true,
  repack: true,
  lazyTensors: false,
  drafting: false,
  slots: 1,
};

export interface FullAnswer extends HostAnswer {
  parts: AnswerPart[];
  /** The parts as they were streamed. */
  pieces: Written[];
  toolCalls: { name: string; arguments: unknown }[];
  text: string;
  contexts: ContextUse[];
}

export interface Asking extends AnswerAttempt {
  onEvent?(event: JobEvent & { job: JobId }): void;
}

export interface ModelProcess extends HostProcess, AsyncDisposable {
  opened: OpenedEngine;
  load(modelPath: string, choices?: Partial<LoadChoices & StateSource>): Promise<LoadedModel>;
  /** Greedy, unless the request says otherwise. A refusal is thrown, with its cause. */
  ask(request: AnswerRequest, attempt?: Asking): Promise<FullAnswer>;
}

export const question = (text: string): Message[] => [textMessage('user', text)];

export async function startModelProcess(
  choice: { engineFolder?: string; backend?: Backend; env?: Record<string, string> } = {},
): Promise<ModelProcess> {
  const engineFolder = choice.engineFolder ?? (await ensureEngine({ root, env: process.env })).folder;
  const core = { runtime: { nodePath: process.execPath, hostScript: HOST_SOURCE }, env: process.env } as Core;
  const host = startHostProcess(core, choice.env ?? {});
  return {
    ...host,
    opened: await host.calls.open({ engineFolder, cudaBuilds: [], backend: choice.backend ?? 'cpu', threads: 1 }),
    load: async (modelPath, choices) => host.calls.load(await onCpu(modelPath, choices)),
    ask: (request, attempt) => ask(host, request, attempt),
    [Symbol.asyncDispose]: async () => void (await host.kill()),
  };
}

let lastJob = 0;

async function ask(
  host: HostProcess,
  request: AnswerRequest,
  { onEvent, ...attempt }: Asking = {},
): Promise<FullAnswer> {
  const job = ++lastJob;
  const pieces: Written[] = [];
  const contexts: ContextUse[] = [];
  const unsubscribe = host.subscribe((event) => {
    if (!('job' in event) || event.job !== job) return;
    if (event.type === 'written') pieces.push(event);
    if (event.type === 'context') contexts.push(event.use);
    onEvent?.(event);
  });
  const answer = await host.calls
    .answer(job, { sampling: { temperature: 0 }, ...request }, attempt)
    .finally(unsubscribe);
  if ('refused' in answer) throw new Error(`${answer.refused.cause}: ${answer.refused.message}`);
  const { parts } = addUp(pieces);
  const toolCalls =
    answer.stopReason === 'tool-calls' ? parts.reduce(appendPart, attempt.written?.parts ?? []).filter(isToolCall) : [];
  return {
    ...answer,
    parts,
    pieces,
    text: textOf(parts),
    toolCalls: toolCalls.map((call) => ({ name: call.name, arguments: JSON.parse(call.arguments) })),
    contexts,
  };
}

export const addUp = (pieces: Written[]): Written => ({
  tokens: pieces.flatMap(({ tokens }) => tokens),
  parts: pieces.flatMap(({ parts }) => parts).reduce<AnswerPart[]>(appendPart, []),
});

export const onCpu = async (path: string, choices: Partial<LoadChoices> = {}): Promise<LoadOptions> => ({
  ...ON_CPU,
  ...modelSource(await readModelFile(path)),
  ...choices,
});
