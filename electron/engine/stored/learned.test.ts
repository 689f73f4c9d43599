import { expect, it } from 'vitest';
import { tempFolder } from '../../../e2e/support/cli.ts';
import { openDatabase } from '../../store/database.ts';
import { createLearned, describeSetup } from './learned.ts';

const cure = {
  restrictions: { splitInputLimit: 30, maxContextSize: 4096 },
  actions: ['Cured.'],
  settings: { gpuLayers: 19 },
};
const scope = (gpu = {}, engine = 'engine 1') => ({
  model: 'model',
  backendSetting: 'auto',
  setup: describeSetup({ gpus: [{ backend: 'vulkan', name: 'RX 580', driver: '24.1', freeBytes: 1, ...gpu }] }, engine),
});

it.each([
  ['GPU', scope({ name: 'RX 7600' })],
  ['driver', scope({ driver: '25.0' })],
  ['engine', scope({}, 'engine 2')],
])('drops a cure when the %s changes', (_, changed) => {
  const learned = createLearned(openDatabase(tempFolder()));
  learned.remember(scope(), 'cure', cure);

  expect(learned.recall(scope({ freeBytes: 2 }), 'cure')).toEqual(cure);
  expect(learned.recall({ ...scope(), model: 'another' }, 'cure')).toBeNull();
  expect(learned.recall(changed, 'cure')).toBeNull();
  expect(learned.recall(scope(), 'cure')).toBeNull();
});
