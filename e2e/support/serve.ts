import OpenAI from 'openai';
import { type CliOptions, type RunningCli, startCli } from './cli.ts';

export interface Served extends AsyncDisposable {
  cli: RunningCli;
  url: string;
  key: string;
  /** The official client. It never retries, so that a test sees every failure. */
  client: OpenAI;
  modelProcessId(): number;
}

/** Runs `headroom serve` on a free loopback port, and on one thread unless `args` say otherwise. */
export function serve(args: string[], options?: CliOptions): Promise<Served> {
  return serveUnrestricted(['--threads', '1', ...args], options);
}

/** With the threads that the plan chooses, as a user gets it. */
export async function serveUnrestricted(args: string[], options?: CliOptions): Promise<Served> {
  const cli = startCli(['serve', '--port', '0', '--json', ...args], options);
  const { url, key } = await cli.waitFor('listening');
  return {
    cli,
    url,
    key,
    client: new OpenAI({ baseURL: url, apiKey: key, maxRetries: 0 }),
    modelProcessId: () => cli.ofType('started').at(-1).pid,
    [Symbol.asyncDispose]: cli[Symbol.asyncDispose],
  };
}
