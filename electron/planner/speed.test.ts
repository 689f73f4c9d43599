import { expect, test } from 'vitest';
import { card, computer, integratedGpu, planInput, planOf } from '../../e2e/support/planning.ts';
import { isSpill, restrictionAfterSpill } from './spill.ts';
import { fastestTiming, tuneCandidates } from './tune.ts';

const bandwidth = { ram: 40e9, vram: 300e9 };
const onCard = (shape: Parameters<typeof planInput>[0], freeGiB: number) =>
  planInput(shape, computer(32, [card(freeGiB)]), { bandwidth });

test('the expected speed on the CPU is a little under the bandwidth over the bytes that a token reads', () => {
  const speed = planOf(onCard('llama-8b', 0)).expectedTokensPerSecond;
  expect(speed).toBeLessThan(40 / 4.2);
  expect(speed).toBeGreaterThan(40 / 4.2 / 1.5);
  expect(planOf(planInput('llama-8b', computer(32))).expectedTokensPerSecond).toBeNull();
});

test.each(['gemma4-e4b', 'llama-8b', 'qwen3-30b-a3b'] as const)(
  'more GPU memory is never expected to slow %s',
  (shape) => {
    const speeds = [0, 1, 2, 4, 6, 12].map((freeGiB) => planOf(onCard(shape, freeGiB)).expectedTokensPerSecond ?? 0);
    expect(speeds).toEqual(speeds.toSorted((a, b) => a - b));
  },
);

test('a tenth of the expected speed is a spill only on a nearly full card, and the next plan leaves more room', () => {
  const [tight, roomy] = [planOf(onCard('llama-8b', 6)), planOf(onCard('llama-8b', 24))];
  const expected = tight.expectedTokensPerSecond ?? 0;
  expect([isSpill(tight, expected / 10), isSpill(tight, expected / 2), isSpill(roomy, expected / 10)]).toEqual([
    true,
    false,
    false,
  ]);
  const next = planOf({ ...onCard('llama-8b', 6), restrictions: restrictionAfterSpill(tight) });
  expect(next.predicted.vramBytes).toBeLessThan(tight.predicted.vramBytes * 0.9);
});

test('tuning offers the automatic plan and a few that differ from it and from each other', () => {
  const input = onCard('llama-8b', 3.5);
  const candidates = tuneCandidates(input);
  const loads = candidates.map(({ tuning }) => JSON.stringify(planOf({ ...input, tuning }).load));
  expect(candidates[0]).toEqual({ label: 'Automatic', tuning: {} });
  expect(candidates.length).toBeGreaterThan(3);
  expect(new Set(loads).size).toBe(candidates.length);
});

test('an integrated GPU is timed against the CPU, unless the user chose the backend', () => {
  const input = planInput('llama-1b', computer(16, [integratedGpu(8)]));
  expect(tuneCandidates(input)).toContainEqual({ label: 'CPU only', tuning: { backend: 'cpu' } });
  expect(planOf({ ...input, tuning: { backend: 'cpu' }, settings: { backend: 'vulkan' } }).mode).toBe('full');
});

test('the automatic plan wins a near tie', () => {
  const [automatic, close, faster] = [10, 10.2, 11].map((tokensPerSecond) => ({
    tokensPerSecond,
    promptTokensPerSecond: 500,
  }));
  expect(fastestTiming([automatic!, close!])).toBe(automatic);
  expect(fastestTiming([automatic!, close!, faster!])).toBe(faster);
});
