import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { condaPackage } from './conda.ts';

export interface LlamaServer extends AsyncDisposable {
  /** Ends in `/v1`. */
  url: string;
  kill(): Promise<void>;
}

export interface ServerProgram {
  file: string;
  options?: Pick<SpawnOptions, 'cwd' | 'env'>;
}

export async function llamaServerProgram(): Promise<string> {
  return join(await condaPackage('llama.cpp', '=*=cpu*'), 'bin/llama-server');
}

/** Starts `program`, or conda-forge's, on a free loopback port, and waits until its model is loaded. */
export async function startLlamaServer(
  modelPath: string,
  args: string[] = [],
  program?: ServerProgram,
): Promise<LlamaServer> {
  const child = spawn(
    program?.file ?? (await llamaServerProgram()),
    ['--model', modelPath, '--port', '0', '--threads', '1', ...args],
    {
      ...program?.options,
      stdio: ['ignore', 'ignore', 'pipe'],
    },
  );
  const closed = once(child, 'close');
  const kill = async (): Promise<void> => {
    child.kill('SIGKILL');
    await closed;
  };
  const log: string[] = [];
  for await (const line of createInterface(child.stderr)) {
    log.push(line);
    const address = /listening on (http:\S+)/.exec(line)?.[1];
    if (!address) continue;
    setImmediate(() => child.stderr.resume());
    return { url: `${address}/v1`, kill, [Symbol.asyncDispose]: kill };
  }
  throw new Error(`llama-server ended:\n${log.join('\n')}`);
}
