// Generation through `headroom serve` beside other work, against the best fixed thread count. Usage: sharing [ROUNDS]
import { basename } from 'node:path';
import { realChatModel } from '../support/real-models.ts';
import { type Served, serveUnrestricted } from '../support/serve.ts';
import { type OtherWork, startOtherWork } from './support/busy-core.ts';
import { promptOf } from './support/client.ts';
import { median, pairedRatio, printHeading, printRow } from './support/figures.ts';
import { requireOneLoad } from './support/served.ts';

/** A fixed time, since a fixed number of tokens can take minutes with too many threads. */
const TURN_MS = 4000;
const STEADY = { busyMs: 1000, restMs: 0 };
const ON_AND_OFF = { busyMs: TURN_MS / 4, restMs: TURN_MS / 4 };
const LOADS: Record<string, OtherWork> = {
  'One busy core, in our session': { ...STEADY, hasOwnSession: false },
  'One busy core, in its own session': { ...STEADY, hasOwnSession: true },
  'Coming and going, in our session': { ...ON_AND_OFF, hasOwnSession: false },
  'Coming and going, in its own session': { ...ON_AND_OFF, hasOwnSession: true },
};

const path = await realChatModel();
const start = (...flags: string[]): Promise<Served> => serveUnrestricted([path, '--backend', 'cpu', ...flags]);

/** The seed keeps Headroom from drafting, and makes every side write the same text. */
const request = {
  model: basename(path, '.gguf'),
  messages: [{ role: 'user' as const, content: promptOf('sharing', 8) }],
  temperature: 0,
  seed: 1,
};

/** Pieces of text a second, which are tokens but for rare characters. The first tokens count too. */
async function speedBeside(served: Served, load: OtherWork): Promise<number> {
  let pieces = 0;
  {
    await using _ = await startOtherWork(load);
    const signal = AbortSignal.timeout(TURN_MS);
    const write = async (): Promise<void> => {
      const stream = await served.client.chat.completions.create({ ...request, stream: true }, { signal });
      for await (const { choices } of stream) if (choices[0]?.delta.content) pieces++;
    };
    while (!signal.aborted) await write().catch((error: unknown) => signal.aborted || Promise.reject(error));
  }
  // The stopped answer must have ended before another side's turn. This also leaves the prompt read.
  await served.client.chat.completions.create({ ...request, max_tokens: 1 });
  return pieces / (TURN_MS / 1000);
}

await using servers = new AsyncDisposableStack();
const automatic = servers.use(await start());
const { threads } = await automatic.cli.waitFor('plan');
const counts = [...new Set([threads, threads - 1, Math.ceil(threads / 2)])].filter((count) => count > 0);
const sides = [automatic];
for (const count of counts) sides.push(servers.use(await start('--threads', String(count))));
for (const { client } of sides) await client.chat.completions.create({ ...request, max_tokens: 16 });

const titles = counts.map((count) => `--threads ${count}`);
printHeading('Tokens a second', 'Headroom', ...titles, 'Against the best (target 0.85×)');
for (const [name, load] of Object.entries(LOADS)) {
  const speeds = new Map(sides.map((side) => [side, [] as number[]]));
  for (let round = 0; round < Number(process.argv[2] ?? 2); round++)
    for (const side of round % 2 === 0 ? sides : sides.toReversed())
      speeds.get(side)?.push(await speedBeside(side, load));
  const [ours = [], ...fixed] = speeds.values();
  const [best = []] = fixed.toSorted((a, b) => median(b) - median(a));
  printRow(name, median(ours), ...fixed.map(median), pairedRatio(ours, best));
}
sides.forEach(requireOneLoad);
