import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'e2e/specs',
  globalSetup: './scripts/playwright-setup.ts',
  // Each test runs a real engine, and engines that share cores slow each other many times over.
  workers: 1,
  timeout: 240_000,
  expect: { timeout: 60_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  // Node 24 runs TypeScript itself.
  build: { external: ['**/scripts/**'] },
});
