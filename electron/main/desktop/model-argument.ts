import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The model that a command line names, among Chromium's switches and, in a clone, the app's own folder. */
export function findModelArgument(argv: string[], cwd: string): string | null {
  const paths = argv
    .slice(1)
    .filter((argument) => !argument.startsWith('-'))
    .map((argument) => (argument.startsWith('file:///') ? fileURLToPath(argument) : resolve(cwd, argument)));
  // A missing .gguf counts too, so that the window can say that it is missing.
  return paths.findLast((path) => /\.gguf$/i.test(path) || statSync(path, { throwIfNoEntry: false })?.isFile()) ?? null;
}
