import { basename } from 'node:path';
import { MIB } from '../../../electron/contract/units.ts';
import { knownTextModel, numberedWords } from '../../support/known-text.ts';
import { predictionError, printHeading, printRow } from './figures.ts';
import { casesOf } from './rows.ts';
import { serveCase, type ServedCase } from './served.ts';

const CLIENTS = 4;

/** Kills the model process once every client has part of its answer. */
async function answersThroughKill(served: ServedCase): Promise<{ texts: string[]; lengthsAtKill: number[] }> {
  const texts = Array.from({ length: CLIENTS }, () => '');
  let lengthsAtKill: number[] = [];
  async function listen(client: number): Promise<void> {
    const stream = await served.client.chat.completions.create({
      model: basename(served.path, '.gguf'),
      messages: [{ role: 'user', content: `Client ${client}?` }],
      temperature: 0,
      stream: true,
    });
    for await (const { choices } of stream) {
      texts[client] += choices[0]?.delta.content ?? '';
      if (lengthsAtKill.length > 0 || texts.includes('')) continue;
      lengthsAtKill = texts.map((text) => text.length);
      process.kill(served.modelProcessId(), 'SIGKILL');
    }
  }
  await Promise.all(texts.map((_, client) => listen(client)));
  return { texts, lengthsAtKill };
}

/** Four clients get a known text from the GPU, through a crash. */
export async function checkSharedCrash(tokens = 1500, weightMiB = 512): Promise<void> {
  const text = numberedWords(tokens);
  const row = { model: () => knownTextModel(text, { weightMiB }), freeGiB: 4, promptTokens: 0, tokens };
  printHeading(
    'A kill with four clients',
    'Running',
    'Exact answers',
    'Crashes',
    'Plans',
    'VRAM, predicted / measured',
  );
  for await (const known of casesOf({ known: row }, ['known'])) {
    await using served = await serveCase(known);
    const { texts, lengthsAtKill } = await answersThroughKill(served);
    const running = lengthsAtKill.filter((length) => length < text.length).length;
    const exact = texts.filter((answer) => answer === text).length;
    const plans = served.cli.ofType('plan');
    const causes = served.cli.ofType('crash').map(({ cause }) => cause);
    const vram = predictionError(plans.at(-1).predicted.vramMiB * MIB, await served.takenBytes());
    const labels = [...new Set(plans.map(({ label }) => label))].join(', then ');
    printRow(`${tokens} tokens each`, String(running), String(exact), causes.join(', '), labels, vram);
    if (running < CLIENTS || exact < CLIENTS)
      throw new Error('Not every answer was cut off and then finished exactly.');
  }
}
