import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ARCHITECTURES } from './architectures.ts';

// node-llama-cpp's own list lags a few names behind its engine's, but shows when an update has left ours behind.
it('knows every architecture that the installed node-llama-cpp names', () => {
  const types = join(import.meta.dirname, '../../../node_modules/node-llama-cpp/dist/gguf/types/GgufMetadataTypes.js');
  const named = readFileSync(types, 'utf8').match(/(?<=GgufArchitectureType\["\w+"\] = ")[\w.-]+/g);

  expect(named).toContain('llama');
  expect(named.filter((name) => !ARCHITECTURES.includes(name))).toEqual([]);
});
