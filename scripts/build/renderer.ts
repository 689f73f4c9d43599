import { existsSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import tailwind from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { build, type Plugin } from 'vite';
import { dist, root } from '../lib/paths.js';
import type { BuildFiles } from './freshness.ts';

const outDir = join(dist, 'renderer');

export async function buildRenderer(): Promise<BuildFiles> {
  let modules: string[] = [];
  const listModules: Plugin = {
    name: 'list-modules',
    buildEnd() {
      modules = [...this.getModuleIds()].filter((id) => isAbsolute(id) && existsSync(id)).map((id) => resolve(id));
    },
  };
  // Vite sets NODE_ENV for the whole process, and obeys one that a test runner has set.
  const { NODE_ENV } = process.env;
  process.env.NODE_ENV = 'production';
  try {
    await build({
      configFile: false,
      root: join(root, 'renderer'),
      base: './',
      logLevel: 'warn',
      plugins: [react(), tailwind(), listModules],
      build: {
        outDir,
        emptyOutDir: true,
        target: 'chrome146',
        modulePreload: { polyfill: false },
        // Each file is a round trip to the main process, so the launch gets one.
        rolldownOptions: { output: { codeSplitting: { groups: [{ name: 'launch', tags: ['$initial'] }] } } },
        // The content policy allows no data: addresses.
        assetsInlineLimit: 0,
        // Both concern downloads, and these files are read from disk.
        reportCompressedSize: false,
        chunkSizeWarningLimit: Infinity,
      },
    });
  } finally {
    if (NODE_ENV === undefined) delete process.env.NODE_ENV;
    else process.env.NODE_ENV = NODE_ENV;
  }
  return { inputs: modules, outputs: [join(outDir, 'index.html')] };
}
