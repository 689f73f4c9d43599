// llama-server on the engine's own libraries. conda-forge's x64 build has no AVX, which would flatter Headroom.
import { execFile } from 'node:child_process';
import { globSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { EngineInstall } from '../../../native/manifest.ts';
import type { Backend } from '../../../native/protocol/hardware.ts';
import type { ServerProgram } from '../../support/llama-server.ts';
import { type Build, buildOnEngine, cxx, onLibraries } from './llama-cpp.ts';

/** The engine has no library for images and sound. A server with a text model calls only these of its functions. */
const NO_MEDIA = `
mtmd_context_params mtmd_context_params_default() { return {}; }
mtmd_helper_init_opt mtmd_helper_init_opt_default() { return {}; }
void mtmd_helper_log_set(ggml_log_callback, void *) {}
void mtmd_free(mtmd_context *) {}`;

async function compile({ folder, cwd, link }: Build): Promise<void> {
  await cxx(['tools/ui/embed.cpp', '-o', 'embed'], cwd);
  await promisify(execFile)(join(cwd, 'embed'), ['ui.cpp', 'ui.h'], { cwd });
  // One unit reads the headers once.
  const sources = ['ui.cpp', ...globSync('tools/server/server*.cpp', { cwd }).sort()];
  await writeFile(join(cwd, 'all.cpp'), [...sources.map((source) => `#include "${source}"`), NO_MEDIA].join('\n'));
  // A library may leave functions undefined. Its calls to its own functions are direct, as in a program.
  const asLibrary = ['-shared', '-fPIC', '-fno-semantic-interposition', '-Wl,-Bsymbolic-functions'];
  const flags = ['-O2', '-w', '-DNDEBUG', '-DLLAMA_SUBPROCESS', '-Itools/mtmd', ...asLibrary];
  await cxx([...flags, 'all.cpp', '-o', join(folder, 'libserver.so')], cwd);
  // Only libllama-common has one name on every backend. It brings in the others, so one program serves them all.
  const common = link.filter((flag) => !flag.startsWith('-l:') || flag.includes('llama-common'));
  const server = [`-L${folder}`, '-lserver', '-Wl,-rpath,$ORIGIN'];
  const lenient = '-Wl,--allow-shlib-undefined,--no-as-needed';
  await cxx(['tools/server/main.cpp', '-o', join(folder, 'llama-server'), lenient, ...server, ...common], cwd);
}

export async function engineServer(engine: EngineInstall, backend: Backend): Promise<ServerProgram> {
  const { folder } = await buildOnEngine('llama-server-optimised', engine, 'cpu', compile);
  return { file: join(folder, 'llama-server'), options: onLibraries(engine, backend) };
}
