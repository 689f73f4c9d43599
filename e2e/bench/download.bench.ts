// `headroom pull` on loopback, against curl followed by sha256sum. Usage: download [MIB] [ROUNDS]
import { execFile } from 'node:child_process';
import { createReadStream } from 'node:fs';
import { readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { MIB } from '../../electron/contract/units.ts';
import { startCli, tempFolder } from '../support/cli.ts';
import { writeGguf } from '../support/gguf.ts';
import { emptyUser, stubGguf } from '../support/library.ts';
import { listen } from '../support/local-hub.ts';
import { medianOfRounds, printHeading, printRow, times } from './support/figures.ts';

const [largestMiB = 2048, rounds = 3] = process.argv.slice(2).map(Number);
const run = promisify(execFile);
const sha256sum = async (path: string): Promise<string> => (await run('sha256sum', [path])).stdout.slice(0, 64);

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await work();
  return (performance.now() - startMs) / 1000;
}

async function withCurl(url: string): Promise<number> {
  const path = join(tempFolder(), 'model.gguf');
  const taken = await seconds(() =>
    run('curl', ['-sSf', '--noproxy', '*', '-o', path, url]).then(() => sha256sum(path)),
  );
  await rm(path);
  return taken;
}

/** The whole command, start-up included. Linux keeps a process's peak size, so sampling can't miss it by much. */
async function withHeadroom(url: string, sha256: string): Promise<{ headroom: number; peakMiB: number }> {
  const pull = startCli(['pull', url, '--sha256', sha256, '--json'], { env: emptyUser() });
  let peakMiB = Number.NaN;
  const sampler = setInterval(async () => {
    const status = await readFile(`/proc/${pull.process.pid}/status`, 'utf8').catch(() => '');
    peakMiB = Number(/VmHWM:\s+(\d+)/.exec(status)?.[1]) / 1024 || peakMiB;
  }, 50);
  const headroom = await seconds(() => pull.finished);
  clearInterval(sampler);
  const { json, stdout } = await pull.finished;
  if (json.type !== 'done') throw new Error(stdout);
  await rm(json.path);
  return { headroom, peakMiB };
}

printHeading(
  'File, MiB',
  'curl and sha256sum, MiB/s',
  'Headroom, MiB/s',
  'Ratio (target 0.8× or more)',
  'Peak memory, MiB',
);
for (const mebibytes of [largestMiB / 4, largestMiB]) {
  const path = await writeGguf(join(tempFolder(), 'model.gguf'), stubGguf({}, undefined, (mebibytes * MIB) / 4));
  const [{ size }, sha256] = await Promise.all([stat(path), sha256sum(path)]);
  await using server = await listen(({ method }, response) => {
    response.writeHead(200, { 'content-length': size });
    if (method === 'HEAD') response.end();
    else createReadStream(path, { highWaterMark: MIB }).pipe(response);
  });
  const url = `${server.url}/model.gguf`;
  const { curl, headroom, peakMiB } = await medianOfRounds(rounds, async () => ({
    curl: await withCurl(url),
    ...(await withHeadroom(url, sha256)),
  }));
  printRow(mebibytes, mebibytes / curl, mebibytes / headroom, times(curl / headroom), peakMiB);
}
