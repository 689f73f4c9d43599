// llama-server on the engine's own libraries. conda-forge's x64 build has no AVX, which would flatter Headroom.
import { execFile } from 'node:child_process';
import { globSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { EngineInstall } from '../../../native/manifest.ts';
import type { ServerProgram } from '../../support/llama-server.ts';
import { type Build, buildOnEngine, cxx } from './llama-cpp.ts';

/** The engine has no library for images and sound. A server with a text model calls only these of its functions. */
const NO_MEDIA = `
mtmd_context_params mtmd_context_params_default() { return {}; }
mtmd_helper_init_opt mtmd_helper_init_opt_default() { return {}; }
void mtmd_helper_log_set(ggml_log_callback, void *) {}
void mtmd_free(mtmd_context *) {}`;

async function compile({ folder, cwd, link }: Build): Promise<void> {
  await cxx(['tools/ui/embed.cpp', '-o', 'embed'], cwd);
  await promisify(execFile)(join(cwd, 'embed'), ['ui.cpp', 'ui.h'], { cwd });
  // One unit reads the headers once. Evaluating, sampling and HTTP are in the libraries, so it needs no optimising.
  const sources = ['ui.cpp', ...globSync('tools/server/server*.cpp', { cwd }).sort()];
  await writeFile(join(cwd, 'all.cpp'), [...sources.map((source) => `#include "${source}"`), NO_MEDIA].join('\n'));
  // A library may leave functions undefined, and as the last one it gets the others' optimised templates.
  const library = join(folder, 'libserver.so');
  await cxx(
    ['-w', '-DNDEBUG', '-DLLAMA_SUBPROCESS', '-Itools/mtmd', '-shared', '-fPIC', 'all.cpp', '-o', library],
    cwd,
  );
  const lenient = '-Wl,--allow-shlib-undefined,--no-as-needed';
  await cxx(['tools/server/main.cpp', '-o', join(folder, 'llama-server'), lenient, ...link, library], cwd);
}

export async function engineServer(engine: EngineInstall): Promise<ServerProgram> {
  const { folder, options } = await buildOnEngine('llama-server', engine, 'cpu', compile);
  return { file: join(folder, 'llama-server'), options };
}
