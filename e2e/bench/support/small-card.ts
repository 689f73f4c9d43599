import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

/** A card whose memory another process holds, as a game or a browser would. */
export interface SmallCard extends AsyncDisposable {
  leaveFree(mebibytes: number): Promise<void>;
  freeBytes(): Promise<number>;
}

export const hasCard = (): boolean => spawnSync('nvidia-smi', ['--list-gpus']).status === 0;

export function holdCard(): SmallCard {
  const holder = spawn('python3', [join(import.meta.dirname, 'hold-vram.py')], { stdio: ['pipe', 'pipe', 'inherit'] });
  const closed = once(holder, 'close');
  const answers = createInterface(holder.stdout)[Symbol.asyncIterator]();
  async function ask(line: string): Promise<number> {
    holder.stdin.write(`${line}\n`);
    const { value, done } = await answers.next();
    if (done) throw new Error('Holding the card’s memory needs Python with CuPy, and an NVIDIA card.');
    return Number(value);
  }
  return {
    leaveFree: async (mebibytes) => void (await ask(String(mebibytes))),
    freeBytes: () => ask(''),
    async [Symbol.asyncDispose]() {
      holder.stdin.end();
      await closed;
    },
  };
}
