import { type Command, InvalidArgumentError } from 'commander';
import { downloadReporter } from '../download-progress.ts';
import type { Session } from '../session.ts';

function sha256Flag(text: string): string {
  const hex = text
    .trim()
    .toLowerCase()
    .replace(/^sha256:/, '');
  if (!/^[0-9a-f]{64}$/.test(hex)) throw new InvalidArgumentError('Give 64 hexadecimal digits.');
  return hex;
}

export function pullCommand(program: Command, session: Session): void {
  program
    .command('pull')
    .description('download a model into the library')
    .argument('<SOURCE>', 'a name in the catalogue, hf:OWNER/REPO/FILE or a URL')
    .option('--sha256 <HEX>', 'the hash that the file must have', sha256Flag)
    .action(async (source: string, { sha256 }: { sha256?: string }) => {
      const { path, name, isVerified } = await session
        .services()
        .models.pull(source, { ...downloadReporter(session), sha256 });
      if (!isVerified)
        session.tell('The server gave no SHA-256, so the file could not be verified. --sha256 takes one.');
      session.print({ type: 'done', path, name }, `“${name}” is ready: ${path}`);
    });
}
