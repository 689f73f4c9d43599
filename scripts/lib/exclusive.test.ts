import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { tempFolder } from '../../e2e/support/cli.ts';
import { exclusively } from './exclusive.js';

it('lets holders take turns, also after one fails', async () => {
  const lock = join(tempFolder(), 'lock');
  const steps = [];
  const work = async () => {
    steps.push('in');
    await sleep(20);
    steps.push('out');
    throw new Error('The build failed.');
  };
  await Promise.allSettled([exclusively(lock, work), exclusively(lock, work)]);
  expect(steps).toEqual(['in', 'out', 'in', 'out']);
});

it('takes over from a holder that was killed', async () => {
  const lock = join(tempFolder(), 'lock');
  writeFileSync(lock, String(spawnSync(process.execPath, ['--version']).pid));
  expect(await exclusively(lock, async () => 'ran')).toBe('ran');
});
