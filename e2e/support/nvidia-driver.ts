import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { cudaLibraryFile } from '../../native/binaries.ts';
import { compileLibrary } from './broken-driver.ts';
import { tempFolder } from './cli.ts';
import { requireLinux } from './need.ts';

/** The environment of a computer whose NVIDIA driver tells of one card, and can do nothing else. */
export async function nvidiaDriver(version: number, capability: number, runtimes: number[] = []) {
  requireLinux('a stand-in for NVIDIA’s driver');
  const folder = tempFolder();
  const driver = join(folder, 'libcuda.so.1');
  compileLibrary(
    driver,
    `int cuInit(unsigned flags) { return 0; }
     int cuDriverGetVersion(int* version) { *version = ${version}; return 0; }
     int cuDeviceGet(int* device, int index) { *device = index; return index == 0 ? 0 : 101; }
     int cuDeviceGetAttribute(int* value, int which, int device) {
       *value = which == 75 ? ${capability} / 10 : which == 76 ? ${capability} % 10 : -1;
       return 0;
     }`,
  );
  for (const runtime of runtimes) copyFileSync(driver, join(folder, cudaLibraryFile('cudart', runtime)));
  return { LD_LIBRARY_PATH: folder };
}
