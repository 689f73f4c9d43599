import { expect, it } from 'vitest';
import { restrictionsUnder, withRemedy } from './cure.ts';

const cure = {
  restrictions: { splitInputLimit: 30, maxContextSize: 4096 },
  actions: ['Cured.'],
  settings: { gpuLayers: 19 },
};

it('keeps what a remedy added and took away, and not a passing restriction beside it', () => {
  const before = { ...cure.restrictions, leanestLoad: true };
  const after = { splitInputLimit: 30, leanestLoad: true, cpuOnly: true };

  expect(withRemedy(cure, { before, after, action: 'Moved.' }, {})).toStrictEqual({
    restrictions: { splitInputLimit: 30, cpuOnly: true },
    actions: ['Cured.', 'Moved.'],
    settings: {},
  });
});

it('lets a new setting outrank a cure, but not the setting that crashed', () => {
  expect(restrictionsUnder({ gpuLayers: 19 }, cure)).toEqual(cure.restrictions);
  expect(restrictionsUnder({}, cure)).toEqual(cure.restrictions);
  expect(restrictionsUnder({ gpuLayers: 20 }, cure)).toEqual({ maxContextSize: 4096 });
  expect(restrictionsUnder({ contextSize: 8192 }, cure)).toEqual({ splitInputLimit: 30 });
});
