import { closeSync, openSync, readSync } from 'node:fs';
import type { Kernels } from './protocol/cuda.ts';

/** A fat binary's magic number, version and header size. Eight bytes with the size of its entries follow. */
const SIGNATURE = Buffer.from('50ed55ba01001000', 'hex');
const HEADER_BYTES = 16;
const ENTRY_BYTES = 32;
const PTX_KIND = 1;
const CHUNK_BYTES = 2 ** 20;
/** PTX 8.4 came with CUDA 12.4, and 9.1 with 13.1. */
const PTX_TO_CUDA_MAJOR = 4;

/** The kernels of a CUDA library, on any system. It has a fat binary for each source file, all alike. */
export function readKernels(library: string): Kernels {
  const kernels: Kernels = { native: [], ptx: [], ptxDriverVersion: 0 };
  const file = openSync(library, 'r');
  const read = (position: number, length: number): Buffer => {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(file, buffer, 0, length, position));
  };
  try {
    for (const entry of firstEntries(read)) {
      const isPtx = entry.readUInt16LE(0) === PTX_KIND;
      (isPtx ? kernels.ptx : kernels.native).push(entry.readUInt32LE(28));
      if (!isPtx) continue;
      kernels.ptxDriverVersion = (entry.readUInt16LE(26) + PTX_TO_CUDA_MAJOR) * 1000 + entry.readUInt16LE(24) * 10;
    }
    return kernels;
  } finally {
    closeSync(file);
  }
}

type Read = (position: number, length: number) => Buffer;

function* firstEntries(read: Read): Generator<Buffer> {
  const start = findSignature(read);
  if (start === undefined) return;
  let position = start + HEADER_BYTES;
  const end = position + read(start, HEADER_BYTES).readUInt32LE(SIGNATURE.length);
  while (position < end) {
    const entry = read(position, ENTRY_BYTES);
    if (entry.length < ENTRY_BYTES || entry.readUInt32LE(4) < ENTRY_BYTES) return;
    yield entry;
    position += entry.readUInt32LE(4) + entry.readUInt32LE(8);
  }
}

function findSignature(read: Read): number | undefined {
  for (let position = 0; ; position += CHUNK_BYTES - HEADER_BYTES) {
    const chunk = read(position, CHUNK_BYTES);
    const index = chunk.indexOf(SIGNATURE);
    if (index >= 0 && index + HEADER_BYTES <= chunk.length) return position + index;
    if (chunk.length < CHUNK_BYTES) return undefined;
  }
}
