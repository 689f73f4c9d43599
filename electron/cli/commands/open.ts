import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { HeadroomError } from '../../contract/errors.ts';
import { runtimeRoot } from '../../runtime.ts';
import type { Session } from '../session.ts';
import { findWindowProgram, hasDisplay, SANDBOX_ARGS, sandboxCure } from '../window-program.ts';

/** A window that can't start says so by ending at once. One whose sandbox is in doubt gets longer to prove itself. */
const WATCH_MS = { usual: 1000, inDoubt: 5000 };

export function openCommand(program: Command, session: Session): void {
  program
    .command('open')
    .description('start the window, with a model if one is named')
    .argument('[model]', 'a GGUF file, or a name in the library')
    .action(async (model?: string) => {
      const windowProgram = findWindowProgram(runtimeRoot);
      if (!windowProgram) {
        throw new HeadroomError(
          'window-unavailable',
          "Headroom's window is not installed. In a clone, npm start opens it.",
        );
      }
      if (!hasDisplay()) {
        throw new HeadroomError(
          'window-unavailable',
          'There is no display. In a terminal, use: headroom ask MODEL "A question"',
        );
      }
      await startWindow(windowProgram, model ? [(await session.services().models.resolve(model)).path] : []);
    });
}

async function startWindow(program: string, args: string[]): Promise<void> {
  const cure = sandboxCure(program);
  const child = spawn(program, [...SANDBOX_ARGS, ...args], { detached: true, stdio: 'ignore' });
  const watching = new AbortController();
  await Promise.race([
    once(child, 'exit'),
    sleep(cure ? WATCH_MS.inDoubt : WATCH_MS.usual, null, { signal: watching.signal }),
  ]).finally(() => watching.abort());
  child.unref();

  if (child.exitCode || child.signalCode) {
    throw new HeadroomError('window-unavailable', cure ?? `The window did not start. To see why, run ${program}`);
  }
}
