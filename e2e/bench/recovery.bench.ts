// From a kill to the next token, against a fresh load and prompt of the same chat. Usage: recovery [ROUNDS]
import { runCli, startCli, tempFolder } from '../support/cli.ts';
import { nthEvent, strike } from '../support/faults.ts';
import { numberedWords } from '../support/known-text.ts';
import { realChatModel } from '../support/real-models.ts';
import { medianOfRounds, printHeading, printRow, times } from './support/figures.ts';
import { checkSharedCrash } from './support/shared-crash.ts';
import { hasCard } from './support/small-card.ts';

const model = await realChatModel();
const home = tempFolder();
const command = ['ask', model, `Tell a long story about these codes: ${numberedWords(40)}`, '--json'];

// The first run fills the file cache and Headroom's stored measurements, for both sides alike.
await runCli([...command, '--max-tokens', '1'], { home });

const { freshMs, recoveryMs } = await medianOfRounds(Number(process.argv[2] ?? 5), async () => {
  const startedAtMs = performance.now();
  await using run = startCli([...command, '--temperature', '0'], { home });
  await run.waitFor('text');
  const firstTokenAtMs = performance.now();
  strike(run, 'SIGKILL');
  await nthEvent(run, 'started', 1);
  await nthEvent(run, 'text', run.ofType('text').length);
  const recoveredAtMs = performance.now();

  // A running app pays nothing to start, so the command's own start-up is left out of the fresh load.
  await run.stop();
  const idleFromMs = performance.now();
  await runCli(['--version']);
  const startUpMs = performance.now() - idleFromMs;
  return { freshMs: firstTokenAtMs - startedAtMs - startUpMs, recoveryMs: recoveredAtMs - firstTokenAtMs };
});

printHeading('To the next token, ms', 'Fresh load and prompt', 'After a kill', 'Ratio (target 1.25× or less)');
printRow('SmolLM2 135M', freshMs, recoveryMs, times(recoveryMs / freshMs));

if (hasCard()) await checkSharedCrash();
