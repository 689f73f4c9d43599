// llama.cpp's own programs, compiled from the source that the engine came from and run on the engine's libraries.
import { execFile } from 'node:child_process';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Backend } from '../../../electron/contract/hardware.ts';
import type { Timing } from '../../../electron/planner/tune.ts';
import { findBinaries } from '../../../native/binaries.ts';
import { stockFolder } from '../../../native/locate.ts';
import type { EngineInstall } from '../../../native/manifest.ts';
import { cachedFolder } from '../../support/cache.ts';
import type { Workload } from './client.ts';

const run = promisify(execFile);
const INCLUDES = ['.', 'include', 'src', 'common', 'ggml/include', 'vendor'].map((folder) => `-I${folder}`);
const TOOLS = ['llama-bench', 'fit-params'] as const;

export interface LlamaCpp {
  /** The flags with which `--fit` would place a model, in the form that llama-bench takes. */
  fit(flags: string[]): Promise<string[]>;
  /** Reads a prompt, and generates after one as long. */
  time(flags: string[], workload: Workload): Promise<Timing>;
  /** Generates only. */
  generate(flags: string[], workload: Workload): Promise<number>;
}

export interface Build {
  /** Where the programs go. */
  folder: string;
  /** llama.cpp's source. */
  cwd: string;
  link: string[];
}

export interface Programs {
  folder: string;
  /** How to start them. */
  options: { cwd: string; env: NodeJS.ProcessEnv };
}

export const cxx = (flags: string[], cwd: string): Promise<unknown> =>
  run('c++', ['-std=c++17', '-s', ...INCLUDES, ...flags], { cwd });

export function onLibraries(engine: EngineInstall, backend: Backend): Programs['options'] {
  const libraries = findBinaries(engine.folder, backend);
  if (process.platform !== 'linux' || !libraries) throw new Error(`This needs Linux, and an engine for ${backend}.`);
  const env = { ...process.env, LD_LIBRARY_PATH: [libraries, process.env.LD_LIBRARY_PATH].join(':') };
  // ggml looks for its backends in the working folder.
  return { cwd: libraries, env };
}

/** Has `compile` link programs to the engine's libraries, once for each version of llama.cpp. */
export async function buildOnEngine(
  name: string,
  engine: EngineInstall,
  backend: Backend,
  compile: (build: Build) => Promise<void>,
): Promise<Programs> {
  const options = onLibraries(engine, backend);
  const libraries = options.cwd;
  const linked = (await readdir(libraries)).filter((file) => /^lib(llama|ggml\.|ggml-base)/.test(file));
  const link = [`-L${libraries}`, `-Wl,-rpath-link,${libraries}`, ...linked.map((file) => `-l:${file}`)];
  const folder = await cachedFolder(name, [engine.manifest.llamaCppVersion, backend], async (empty) => {
    const cwd = join(empty, 'source');
    await checkOut(cwd);
    await compile({ folder: empty, cwd, link });
    await rm(cwd, { recursive: true });
  });
  return { folder, options };
}

async function checkOut(cwd: string): Promise<void> {
  const llama = join(stockFolder(import.meta.dirname), 'llama');
  await run('git', ['clone', '--quiet', join(llama, 'gitRelease.bundle'), cwd]);
  for (const patch of await readdir(join(llama, 'patches'))) {
    await run('git', ['apply', join(llama, 'patches', patch)], { cwd });
  }
}

async function compileTools({ folder, cwd, link }: Build): Promise<void> {
  for (const tool of TOOLS) {
    const sources = [tool, 'main'].map((name) => `tools/${tool}/${name}.cpp`);
    await cxx(['-O1', ...sources, '-o', join(folder, tool), ...link], cwd);
  }
}

export async function llamaCpp(engine: EngineInstall, backend: Backend): Promise<LlamaCpp> {
  const { folder, options } = await buildOnEngine('llama-cpp-tools', engine, backend, compileTools);
  const output = async (tool: (typeof TOOLS)[number], flags: string[]): Promise<string> =>
    (await run(join(folder, tool), flags, options)).stdout;
  const bench = async (flags: string[], test: Record<'p' | 'n' | 'd', number>): Promise<number> => {
    const sizes = Object.entries(test).flatMap(([flag, tokens]) => [`-${flag}`, String(tokens)]);
    return JSON.parse(await output('llama-bench', [...flags, ...sizes, '-r', '1', '-o', 'json']))[0].avg_ts;
  };
  const generate: LlamaCpp['generate'] = (flags, { promptTokens, tokens }) =>
    bench(flags, { p: 0, n: tokens, d: promptTokens });
  return {
    async fit(flags) {
      const printed = await output('fit-params', flags);
      const layers = /-ngl (-?\d+)/.exec(printed)?.[1];
      const overrides = /-ot "(.*)"/.exec(printed)?.[1]?.replaceAll(',', ';');
      if (!layers) throw new Error(`--fit gave no placement: ${printed}`);
      return ['-ngl', layers, ...(overrides ? ['-ot', overrides] : [])];
    },
    generate,
    time: async (flags, workload) => ({
      promptTokensPerSecond: await bench(flags, { p: workload.promptTokens, n: 0, d: 0 }),
      tokensPerSecond: await generate(flags, workload),
    }),
  };
}
