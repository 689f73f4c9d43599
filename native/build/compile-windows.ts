import { globSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Install, Workspace } from './workspace.ts';

const withSlashes = (path: string): string => path.replaceAll('\\', '/');

/**
 * The Windows package has no import libraries to link an addon against, so this builds the package's whole
 * CMake project. Only the backends stay prebuilt: they are plug-ins of ggml-base.dll, and need no SDK that way.
 */
export async function compileOnWindows({ folder, includes, nodeApiFolder, build }: Workspace): Promise<Install> {
  const output = join(folder, 'out');
  const nodeLibrary = withSlashes(join(folder, 'node.lib'));
  const settings = {
    NLC_CURRENT_PLATFORM: `win-${process.arch}`,
    NLC_TARGET_PLATFORM: `win-${process.arch}`,
    NLC_VARIANT: 'headroom',
    CMAKE_JS_INC: includes.map(withSlashes).join(';'),
    CMAKE_JS_LIB: nodeLibrary,
    CMAKE_JS_NODELIB_DEF: withSlashes(join(nodeApiFolder, 'def', 'node_api.def')),
    CMAKE_JS_NODELIB_TARGET: nodeLibrary,
    CMAKE_BUILD_TYPE: 'Release',
    CMAKE_CXX_STANDARD: '17',
    CMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE: withSlashes(output),
    BUILD_SHARED_LIBS: 'ON',
    GGML_BACKEND_DL: 'ON',
    GGML_CPU: 'OFF',
    GGML_NATIVE: 'OFF',
    GGML_OPENMP: 'OFF',
    LLAMA_OPENSSL: 'OFF',
  };
  await build(['-S', '.', '-B', 'build', ...Object.entries(settings).map(([name, value]) => `-D${name}=${value}`)]);
  await build(['--build', 'build', '--config', 'Release', '--target', 'llama-addon', '--parallel']);

  return async (binaries) => {
    for (const name of globSync(['llama*', 'ggml.*'], { cwd: binaries })) await rm(join(binaries, name));
    for (const name of globSync('*.{dll,node}', { cwd: output })) await cp(join(output, name), join(binaries, name));
  };
}
