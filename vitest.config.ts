import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{electron,native,renderer,scripts,e2e}/**/*.test.{ts,tsx}'],
    maxWorkers: 1,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
