// The model process on its own, for tests and benchmarks of the engine.
import { join } from 'node:path';
import {
  type AnswerPart,
  type AnswerRequest,
  appendPart,
  type ContextUse,
  type Turn,
} from '../../electron/contract/answer.ts';
import type { Backend } from '../../electron/contract/hardware.ts';
import type { Core } from '../../electron/core.ts';
import { type HostProcess, startHostProcess } from '../../electron/engine/host-process.ts';
import { ensureEngine } from '../../native/build/ensure.ts';
import type { HostAnswer, LoadedModel, LoadOptions, OpenedEngine } from '../../native/host/protocol.ts';
import { root } from '../../scripts/lib/paths.js';

export const HOST_SOURCE = join(root, 'native', 'host', 'main.ts');

export const ON_CPU: Omit<LoadOptions, 'modelPath'> = {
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
  purpose: 'chat',
};

export interface FullAnswer extends HostAnswer {
  parts: AnswerPart[];
  /** The parts as they were streamed. */
  pieces: { part: AnswerPart; tokens: number }[];
  text: string;
  contexts: ContextUse[];
}

export interface ModelProcess extends HostProcess, AsyncDisposable {
  opened: OpenedEngine;
  load(modelPath: string, options?: Partial<LoadOptions>): Promise<LoadedModel>;
  /** Greedy, unless the request says otherwise. A refusal is thrown, with its cause. */
  ask(request: AnswerRequest): Promise<FullAnswer>;
}

export const question = (text: string): Turn[] => [{ role: 'user', text }];

export async function startModelProcess(
  choice: { engineFolder?: string; backend?: Backend; env?: Record<string, string> } = {},
): Promise<ModelProcess> {
  const engineFolder = choice.engineFolder ?? (await ensureEngine({ root, env: process.env })).folder;
  const core = { runtime: { nodePath: process.execPath, hostScript: HOST_SOURCE }, env: process.env } as Core;
  const host = startHostProcess(core, choice.env ?? {});
  return {
    ...host,
    opened: await host.calls.open({ engineFolder, backend: choice.backend ?? 'cpu', threads: 1 }),
    load: (modelPath, options) => host.calls.load({ ...ON_CPU, modelPath, ...options }),
    ask: (request) => ask(host, request),
    [Symbol.asyncDispose]: async () => void (await host.kill()),
  };
}

async function ask(host: HostProcess, request: AnswerRequest): Promise<FullAnswer> {
  const pieces: FullAnswer['pieces'] = [];
  const contexts: ContextUse[] = [];
  const unsubscribe = host.subscribe((event) => {
    if (event.type === 'part') pieces.push(event);
    if (event.type === 'context') contexts.push(event.use);
  });
  const answer = await host.calls.answer({ sampling: { temperature: 0 }, ...request }).finally(unsubscribe);
  if ('refused' in answer) throw new Error(`${answer.refused.cause}: ${answer.refused.message}`);
  const parts = pieces.flatMap(({ part }) => (part.text ? [part] : [])).reduce(appendPart, []);
  const text = parts.flatMap((part) => (part.kind === 'text' ? [part.text] : [])).join('');
  return { ...answer, parts, pieces, text, contexts };
}
