import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, mkdirSync, statSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import yauzl from 'yauzl';
import { ZipFile } from 'yazl';
import { PACK_EXTENSION, type PackSeal } from '../../electron/nvidia/seal.ts';
import { CUDA_BACKEND_FILE, cudaLibraryFile, findCudaBuilds } from '../../native/binaries.ts';
import { readKernels } from '../../native/fat-binary.ts';
import { stockFolder } from '../../native/locate.ts';
import packageInfo from '../../package.json' with { type: 'json' };
import { root } from '../lib/paths.js';
import { fetchWheels, sha256Of } from './nvidia-wheels.ts';
import { RELEASE_STEM } from './paths.ts';

/** The CUDA 12 backend runs on every card since 2014, and on drivers from 550. The other needs 580 or 590. */
const RUNTIME = 12;
const LIBRARIES = ['cudart', 'cublas', 'cublasLt'].map((name) => cudaLibraryFile(name, RUNTIME));
/** The same sources give the same bytes. Most of them are compressed already, so a higher level gains little. */
const ENTRY_OPTIONS = { mtime: new Date(2000, 0, 1), forceDosTimestamp: true, mode: 0o100644, compressionLevel: 4 };

export interface PackSources {
  backend: string;
  backendLicence: string;
  wheels: string[];
}

/** Null on a system for which the engine has no CUDA. */
export async function findPackSources(engineFolder: string): Promise<PackSources | null> {
  const build = findCudaBuilds(stockFolder(root)).find(({ runtime }) => runtime === RUNTIME);
  if (!build) return null;
  return {
    backend: join(build.folder, CUDA_BACKEND_FILE),
    backendLicence: join(engineFolder, 'licenses', 'LICENSE-llama.cpp'),
    wheels: await fetchWheels(),
  };
}

/** Writes the pack into `folder`: a flat zip of the backend, NVIDIA's libraries and the licences. */
export async function makeNvidiaPack(sources: PackSources, folder: string, latestRelease?: string): Promise<PackSeal> {
  const zip = new ZipFile();
  const sizes = new Map<string, number>();
  const output = zip.outputStream as Readable;
  zip.on('error', (error) => output.destroy(error));
  function add(name: string, size: number, open: () => Promise<Readable>): void {
    sizes.set(name, size);
    zip.addReadStreamLazy(name, { ...ENTRY_OPTIONS, size }, (give) => {
      open().then(
        (stream) =>
          give(
            null,
            stream.on('error', (error) => output.destroy(error)),
          ),
        (error) => output.destroy(error),
      );
    });
  }
  const addFile = (name: string, path: string): void =>
    add(name, statSync(path).size, async () => createReadStream(path));
  addFile(CUDA_BACKEND_FILE, sources.backend);
  addFile('LICENSE-llama.cpp.txt', sources.backendLicence);

  using open = new DisposableStack();
  for (const path of sources.wheels) {
    const wheel = open.adopt(await yauzl.openPromise(path, { autoClose: false }), (each) => each.close());
    for await (const entry of wheel.eachEntry()) {
      const name = posix.basename(entry.fileName);
      const packed = name === 'License.txt' ? `LICENSE-${basename(path).split('-')[0]}.txt` : name;
      if (packed === name && !LIBRARIES.includes(name)) continue;
      add(packed, entry.uncompressedSize, () => wheel.openReadStreamPromise(entry));
    }
  }
  const missing = LIBRARIES.filter((name) => !sizes.has(name));
  if (missing.length > 0) throw new Error(`NVIDIA's packages lack ${missing.join(' and ')}.`);

  const file = join(folder, RELEASE_STEM + PACK_EXTENSION);
  mkdirSync(folder, { recursive: true });
  zip.end();
  await pipeline(output, createWriteStream(file));

  const hashes = await Promise.all([sources.backend, ...sources.wheels].map(sha256Of));
  return {
    id: createHash('sha256').update(hashes.join()).digest('hex').slice(0, 16),
    fileName: basename(file),
    bytes: statSync(file).size,
    sha256: await sha256Of(file),
    unpackedBytes: [...sizes.values()].reduce((sum, size) => sum + size),
    runtime: RUNTIME,
    kernels: readKernels(sources.backend),
    // A later release holds another version's pack.
    releasePage: latestRelease?.replace(/\/latest$/, `/tags/v${packageInfo.version}`) || undefined,
  };
}
