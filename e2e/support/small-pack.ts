import { createWriteStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import { CUDA_BACKEND_FILE, cudaLibraryFile } from '../../native/binaries.ts';
import { root } from '../../scripts/lib/paths.js';
import { makeNvidiaPack } from '../../scripts/package/nvidia-pack.ts';
import { compileLibrary } from './broken-driver.ts';
import { tempFolder } from './cli.ts';
import { LocalHub, listen } from './local-hub.ts';
import { requireLinux } from './need.ts';

/** A fat binary's header and one empty entry: PTX 8.4 for compute capability 5.0. */
const FAT_BINARY = [
  '50ed55ba01001000 2000000000000000',
  '0100010120000000 0000000000000000 0000000000000000 0400080032000000',
];

/** A backend that lists no card. Loading it creates the file that `BACKEND_MARK` names. */
function backendSource(edition: string): string {
  const bytes = Buffer.from(FAT_BINARY.join('').replaceAll(' ', ''), 'hex');
  return `#include <stdio.h>
    #include <stdlib.h>
    const unsigned char kernels[] = {${bytes.join()}};
    const char edition[] = "${edition}";
    void* ggml_backend_init(void) {
      if (getenv("BACKEND_MARK")) fclose(fopen(getenv("BACKEND_MARK"), "w"));
      return 0;
    }`;
}

async function writeWheel(folder: string, name: string, libraries: string[]): Promise<string> {
  const zip = new ZipFile();
  for (const library of libraries) zip.addBuffer(Buffer.from(library), `nvidia/lib/${cudaLibraryFile(library, 12)}`);
  zip.addBuffer(Buffer.from(`The licence of ${name}`), `${name}-1.dist-info/License.txt`);
  zip.end();
  const path = join(folder, `${name}-1-py3-none-any.whl`);
  await pipeline(zip.outputStream, createWriteStream(path));
  return path;
}

/** An NVIDIA pack of a few kilobytes, made as the real one is, and a release page that holds it. */
export async function smallPack(edition = 'first') {
  requireLinux('a small NVIDIA pack');
  const folder = tempFolder();
  const backend = join(folder, CUDA_BACKEND_FILE);
  compileLibrary(backend, backendSource(edition));
  const wheels = [
    await writeWheel(folder, 'runtime', ['cudart']),
    await writeWheel(folder, 'cublas', ['cublas', 'cublasLt', 'nvblas']),
  ];

  const hub = await LocalHub.start();
  const asked: string[] = [];
  const assets: object[] = [];
  const page = await listen(({ url = '' }, response) => {
    asked.push(url);
    response.end(JSON.stringify({ assets }));
  });
  const sources = { backend, backendLicence: join(root, 'LICENSE'), wheels };
  const seal = await makeNvidiaPack(sources, folder, `${page.url}/releases/latest`);
  const file = join(folder, seal.fileName);
  hub.put('a/b/pack', readFileSync(file));
  assets.push({ name: seal.fileName, browser_download_url: hub.plainUrl('a/b/pack') });
  return {
    seal,
    file,
    hub,
    asked,
    assets,
    [Symbol.asyncDispose]: async () => void (await Promise.all([hub, page].map((each) => each[Symbol.asyncDispose]()))),
  };
}
