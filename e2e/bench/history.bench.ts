// Launch and search with a history of the usual size and of ten times that, against an empty one taking turns.
import { type App, launchApp, prepareWindow } from '../support/app.ts';
import { madeUpChats, madeUpWord } from '../support/chat-exports.ts';
import { tempFolder } from '../support/cli.ts';
import { homeWithChats } from '../support/history.ts';
import { median, medianOfRounds, printHeading, printRow, times } from './support/figures.ts';

const ROUNDS = 5;
/** From the most common words to a rare one, and one that is nowhere. */
const QUERIES = [
  `${madeUpWord(1)} ${madeUpWord(2)}`,
  `${madeUpWord(300)} ${madeUpWord(4000)}`,
  madeUpWord(45_000),
  'zebra',
];

async function launchMs(home: string): Promise<number> {
  const startMs = performance.now();
  const app = await launchApp({ home });
  await app.page.getByRole('navigation').locator('li, p').first().waitFor();
  const elapsedMs = performance.now() - startMs;
  await app.close();
  return elapsedMs;
}

/** In the page: from the next keystroke to the frame that shows its results. */
function timeNextKeystroke(): { delayMs: Promise<number> } {
  const { promise, resolve } = Promise.withResolvers<number>();
  function check(startMs: number): void {
    if (document.querySelector('[aria-label="Search results"][aria-busy="false"]'))
      resolve(performance.now() - startMs);
    else requestAnimationFrame(() => check(startMs));
  }
  addEventListener('input', ({ timeStamp }) => requestAnimationFrame(() => check(timeStamp)), { once: true });
  return { delayMs: promise };
}

async function keystrokesMs({ page }: App): Promise<number[]> {
  const delays: number[] = [];
  for (const query of QUERIES) {
    await page.getByRole('searchbox').fill('');
    for (const key of query) {
      const timer = await page.evaluateHandle(timeNextKeystroke);
      await page.keyboard.type(key);
      const delayMs = await timer.evaluate((started) => started.delayMs);
      if (key !== ' ') delays.push(delayMs);
    }
  }
  return delays;
}

await prepareWindow();
const homes = {
  empty: tempFolder(),
  usual: await homeWithChats(madeUpChats(1000)),
  tenfold: await homeWithChats(madeUpChats(10_000)),
};
const launch = await medianOfRounds(ROUNDS, async () => ({
  empty: await launchMs(homes.empty),
  usual: await launchMs(homes.usual),
  tenfold: await launchMs(homes.tenfold),
}));

printHeading('History', 'Launch, ms', 'Against empty', 'Keystroke to results: median, ms', 'Slowest, ms');
for (const [size, label] of [
  ['empty', 'Empty'],
  ['usual', '1,000 chats, 20,000 messages'],
  ['tenfold', '10,000 chats, 200,000 messages'],
] as const) {
  const app = await launchApp({ home: homes[size] });
  const delays = await keystrokesMs(app);
  await app.close();
  printRow(label, launch[size], times(launch[size] / launch.empty), median(delays), Math.max(...delays));
}
