// A real model with drafting on against off, taking turns. Usage: drafting [ROUNDS] [THREADS]
import { countUsableCores } from '../../electron/engine/system/cores.ts';
import { question, startModelProcess } from '../support/model-process.ts';
import { realChatModel } from '../support/real-models.ts';
import { median, printHeading, printRow, times } from './support/figures.ts';

const ROUNDS = Number(process.argv[2] ?? 12);
const MAX_TOKENS = 128;

const LETTER =
  'Dear neighbours, the water in our building will be turned off on Tuesday morning, becuase the plumber has to ' +
  'replace an old pipe in the cellar. Please fill a few bottles the evening before, and do not start your washing ' +
  'machine until the work is finished. We expect the water to be back by noon. If it looks brown at first, let it run ' +
  'for a few minuts until it is clear. The plumber may need to check the taps in each flat, so please leave a key ' +
  'with the caretaker if you will not be at home. Thank you for your patiense.';

const TASKS = [
  {
    name: 'Correcting a text (target 1.3× or more)',
    prompts: [`Correct the spelling in this text, and change nothing else:\n\n${LETTER}`],
  },
  {
    name: 'Ordinary chat (target 0.97× or more)',
    prompts: ['Why is the sky blue?', 'Tell me a short story about a lighthouse.', 'How can I sleep better?'],
  },
];

const threads = Number(process.argv[3] ?? (await countUsableCores()));
const modelPath = await realChatModel();
await using plain = await startModelProcess();
await using drafting = await startModelProcess();
await plain.load(modelPath, { threads });
await drafting.load(modelPath, { threads, drafting: true });

printHeading('Tokens a second', 'Off', 'On', 'On against off');
for (const { name, prompts } of TASKS) {
  const runs: { off: number; on: number }[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    for (const prompt of prompts) {
      const request = { prompt: question(prompt), maxTokens: MAX_TOKENS };
      // Each goes first in every other round, so that neither gains by its place.
      const early = round % 2 === 0 ? null : await drafting.ask(request);
      const off = await plain.ask(request);
      const on = early ?? (await drafting.ask(request));
      runs.push({ off: off.tokensPerSecond, on: on.tokensPerSecond });
    }
  }
  printRow(
    name,
    median(runs.map(({ off }) => off)),
    median(runs.map(({ on }) => on)),
    times(median(runs.map(({ off, on }) => on / off))),
  );
}
