import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from './cli.ts';
import { requireLinux, Unavailable } from './need.ts';

const FAULTS = { crashes: 'abort();', hangs: 'for (;;) pause();' };

/** The environment of a computer whose only Vulkan driver fails as soon as it is loaded. */
export async function brokenVulkanDriver(fault: keyof typeof FAULTS): Promise<Record<string, string>> {
  requireLinux('a broken Vulkan driver');
  const folder = tempFolder();
  const library = join(folder, 'driver.so');
  const source = `#include <stdlib.h>\n#include <unistd.h>\n__attribute__((constructor)) static void start(void) { ${FAULTS[fault]} }`;
  compileLibrary(library, source);
  const manifest = join(folder, 'driver.json');
  writeFileSync(
    manifest,
    JSON.stringify({ file_format_version: '1.0.0', ICD: { library_path: library, api_version: '1.3.0' } }),
  );
  return { VK_ICD_FILENAMES: manifest, VK_DRIVER_FILES: manifest };
}

export function compileLibrary(library: string, source: string): void {
  try {
    execFileSync('cc', ['-shared', '-fPIC', '-x', 'c', '-o', library, '-'], { input: source });
  } catch (cause) {
    throw new Unavailable('a C compiler', 'Install gcc or clang.', { cause });
  }
}
