import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The model that a command line names, among Chromium's switches and, in a clone, the app's own folder. */
export function findModelArgument(argv: string[], cwd: string): string | null {
  const candidates = argv.slice(1).filter((argument) => !argument.startsWith('-'));
  return candidates.map((argument) => toModelPath(argument, cwd)).findLast((path) => path !== null) ?? null;
}

function toModelPath(argument: string, cwd: string): string | null {
  try {
    const path = argument.startsWith('file://') ? fileURLToPath(argument) : resolve(cwd, argument);
    // A missing .gguf counts too, so that the window can say that it is missing.
    return /\.gguf$/i.test(path) || statSync(path).isFile() ? path : null;
  } catch {
    return null;
  }
}
