import { Command, type ParseOptionsResult } from 'commander';

/** What a flag looks like, spelled rightly or not. */
const FLAG = /^--?([a-z][\w-]*(=.*)?)?$/is;

/** Takes text that only begins with a dash, such as a Markdown list, for an argument and not for a mistyped flag. */
export class Program extends Command {
  override createCommand(name?: string): Command {
    return new Program(name);
  }

  override parseOptions(args: string[]): ParseOptionsResult {
    const { operands, unknown } = super.parseOptions(args);
    while (this.commands.length === 0 && unknown[0] && !FLAG.test(unknown[0])) operands.push(unknown.shift()!);
    return { operands, unknown };
  }
}
