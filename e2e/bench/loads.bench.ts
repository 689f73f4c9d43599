// How often `headroom serve` loads a model while a client takes turns to embed and to chat. Usage: loads [CHECKOUT]
import { copyFile, mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { tempFolder } from '../support/cli.ts';
import { emptyUser } from '../support/library.ts';
import { realChatModel, realEmbeddingModel } from '../support/real-models.ts';
import { serveUnrestricted } from '../support/serve.ts';
import { printHeading, printRow } from './support/figures.ts';
import { countLoads } from './support/served.ts';

const ROUNDS = 5;
const [chatPath, embeddingPath] = await Promise.all([realChatModel(), realEmbeddingModel()]);

async function alternate(checkout?: string): Promise<void> {
  const home = tempFolder();
  await mkdir(join(home, 'models'));
  for (const path of [chatPath, embeddingPath]) await copyFile(path, join(home, 'models', basename(path)));
  await using served = await serveUnrestricted([], { home, checkout, env: emptyUser() });
  const { client, cli } = served;
  const startMs = performance.now();
  for (let round = 0; round < ROUNDS; round++) {
    const content = `Name ${round + 2} rivers.`;
    await client.embeddings.create({ model: basename(embeddingPath, '.gguf'), input: content });
    const messages = [{ role: 'user' as const, content }];
    await client.chat.completions.create({ model: basename(chatPath, '.gguf'), messages, max_tokens: 8 });
  }
  const seconds = (performance.now() - startMs) / 1000;
  await cli.stop();
  printRow(checkout ?? 'This checkout', String(countLoads(served)), seconds);
}

printHeading(`${ROUNDS} rounds of an embedding and a chat`, 'Loads (target 2)', 'Seconds');
await alternate();
if (process.argv[2]) await alternate(process.argv[2]);
