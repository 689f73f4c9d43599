import OpenAI from 'openai';
import type { PlanView } from '../../../electron/contract/plan.ts';
import { locateRuntime } from '../../../electron/runtime.ts';
import { startLlamaServer } from '../../support/llama-server.ts';
import { type Endpoint, timeTogether } from './client.ts';
import { engineServer } from './engine-server.ts';
import { median, pairedRatio, printHeading, printRow, takeTurns } from './figures.ts';
import { type Case, CONTEXT_SIZE } from './rows.ts';
import { requireOneLoad, serveCase } from './served.ts';

const CLIENTS = 4;
/** Short, so that the figure is mostly of generating. */
const PROMPT_TOKENS = 16;

/** As its best user would set it up: nothing is mapped, and no time goes into saving prompts that never come again. */
async function startPeer(row: Case, plan: PlanView, cacheFlag: string): Promise<Endpoint & AsyncDisposable> {
  const program = await engineServer(locateRuntime().engine, row.backend);
  const settings = {
    '--parallel': CLIENTS,
    '--ctx-size': CONTEXT_SIZE,
    '--threads': plan.threads,
    '--gpu-layers': plan.gpuLayers,
    '--ubatch-size': plan.batchSize,
    '--fit': 'off',
    '--load-mode': 'none',
    '--cache-ram': 0,
  };
  await row.makeRoom();
  const server = await startLlamaServer(row.path, [...Object.entries(settings).flat().map(String), cacheFlag], program);
  return { ...server, path: row.path, client: new OpenAI({ baseURL: server.url, apiKey: 'none', maxRetries: 0 }) };
}

async function compare(row: Case, rounds: number): Promise<void> {
  await using headroom = await serveCase(row);
  if (headroom.plan.mode === 'partial') throw new Error('llama-server can’t be given a partial plan’s placement.');
  await using unified = await startPeer(row, headroom.plan, '--kv-unified');
  await using split = await startPeer(row, headroom.plan, '--no-kv-unified');
  for (const clients of [1, CLIENTS]) {
    const totals = await takeTurns(rounds, { headroom, unified, split }, (endpoint, round) => {
      const labels = Array.from({ length: clients }, (_, client) => `${clients} ${round} ${client}`);
      return timeTogether(endpoint, labels, { promptTokens: PROMPT_TOKENS, tokens: row.tokens });
    });
    requireOneLoad(headroom);
    const best = median(totals.unified) > median(totals.split) ? totals.unified : totals.split;
    printRow(row.name, String(clients), ...Object.values(totals).map(median), pairedRatio(totals.headroom, best));
  }
}

export async function compareWithServer(cases: AsyncIterable<Case>, rounds: number): Promise<void> {
  const peers = ['llama-server, one cache', 'A cache for each slot'];
  printHeading('Tokens a second in all', 'Clients', 'Headroom', ...peers, 'Against the better (target 0.95×)');
  for await (const row of cases) await compare(row, rounds);
}
