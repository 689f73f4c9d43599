import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Readable } from 'node:stream';
import { hasDisplay } from '../../electron/cli/window-program.ts';
import { hasProgram } from './programs.ts';

/** Little-endian, protocol 11.0, no authorisation. */
const X11_GREETING = Buffer.from('6c000b000000000000000000', 'hex');

/** Gives this process and its children a display of their own, where there is none and Xvfb is installed. */
export async function ensureDisplay(): Promise<void> {
  if (hasDisplay() || !hasProgram('Xvfb')) return;
  // Xvfb picks a free display number, and writes it once it takes clients.
  const server = spawn('Xvfb', ['-displayfd', '3', '-screen', '0', '1440x1000x24', '-nolisten', 'tcp', '-terminate'], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  await once(server, 'spawn');
  const number = (await text(server.stdio[3] as Readable)).trim();
  if (!number) throw new Error('Xvfb did not start.');
  server.unref();
  // Xvfb ends with its last client. This one stays until this process ends, however that happens.
  connect(`/tmp/.X11-unix/X${number}`).resume().unref().write(X11_GREETING);
  process.env.DISPLAY = `:${number}`;
}
