import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import type { Readable } from 'node:stream';
import { hasDisplay } from '../../electron/cli/window-program.ts';
import { hasProgram } from './programs.ts';

/** Gives this process and its children a display of their own, where there is none and Xvfb is installed. */
export async function ensureDisplay(): Promise<void> {
  if (hasDisplay() || !hasProgram('Xvfb')) return;
  // Xvfb picks a free display number, and writes it once it takes clients.
  const server = spawn('Xvfb', ['-displayfd', '3', '-screen', '0', '1440x1000x24', '-nolisten', 'tcp', '-noreset'], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  process.once('exit', () => server.kill());
  await once(server, 'spawn');
  const number = (await text(server.stdio[3] as Readable)).trim();
  if (!number) throw new Error('Xvfb did not start.');
  server.unref();
  process.env.DISPLAY = `:${number}`;
}
