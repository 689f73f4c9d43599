import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { root } from '../../scripts/lib/paths.js';
import { CUDA_BACKEND_FILE, findCudaBuilds } from '../binaries.ts';
import { readKernels } from '../fat-binary.ts';
import { stockFolder } from '../locate.ts';
import { rankCandidates } from './cuda.ts';

const backends = findCudaBuilds(stockFolder(root)).map(({ runtime, folder }) => ({
  runtime,
  kernels: readKernels(join(folder, CUDA_BACKEND_FILE)),
}));
const runtimes = (...args) => rankCandidates(...args).map(({ runtime }) => runtime);

it('finds no kernels in a file that is no CUDA library', () => {
  expect(readKernels(join(root, 'LICENSE'))).toEqual({ native: [], ptx: [], ptxDriverVersion: 0 });
});

describe.runIf(process.platform === 'linux' && backends.length === 2)('the prebuilt CUDA backends', () => {
  it('hold these kernels', () => {
    const sorted = backends.map(({ kernels }) => ({ ...kernels, native: kernels.native.toSorted((a, b) => a - b) }));
    expect(sorted).toEqual([
      { native: [86, 89, 120, 121], ptx: [75, 80, 90], ptxDriverVersion: 13_010 },
      { native: [86], ptx: [50, 61, 70, 75, 80], ptxDriverVersion: 12_040 },
    ]);
  });

  const CUDA_OF_DRIVER = { 470: 11_040, 535: 12_020, 550: 12_040, 570: 12_080, 580: 13_000, 590: 13_010 };

  it.each([
    ['GTX 780', 470, [35], []],
    ['GTX 970', 550, [52], [12]],
    ['GTX 1080', 535, [61], []],
    ['GTX 1080', 580, [61], [12]],
    ['V100', 580, [70], [12]],
    ['RTX 2060', 580, [75], [12]],
    ['RTX 2060', 590, [75], [13, 12]],
    ['A100', 580, [80], [12]],
    ['RTX 3060', 470, [86], []],
    ['RTX 3060', 535, [86], [12]],
    ['RTX 3060', 580, [86], [13, 12]],
    ['RTX 4090', 535, [89], [12]],
    ['RTX 4090', 580, [89], [13, 12]],
    ['H100', 580, [90], [12]],
    ['H100', 590, [90], [13, 12]],
    ['B200', 580, [100], [12]],
    ['RTX 5080', 570, [120], [12]],
    ['RTX 5080', 580, [120], [13, 12]],
    ['RTX 4090 beside a GTX 1080', 580, [89, 61], [12]],
    ['no card', 590, [], []],
  ])('%s on driver %i', (_card, driver, capabilities, expected) => {
    expect(runtimes(backends, { driverVersion: CUDA_OF_DRIVER[driver], capabilities })).toEqual(expected);
  });

  it('puts a remedy’s runtime first, but only where it runs', () => {
    expect(runtimes(backends, { driverVersion: 13_000, capabilities: [89] }, 12)).toEqual([12, 13]);
    expect(runtimes(backends, { driverVersion: 13_000, capabilities: [90] }, 13)).toEqual([12]);
  });

  it('tries all, the newest first, where the driver can’t be asked', () => {
    expect(runtimes(backends, null)).toEqual([13, 12]);
  });
});
