import { expect, it, onTestFinished, vi } from 'vitest';
import { describeProgress } from '../../contract/model-wording.ts';
import { MIB } from '../../contract/units.ts';
import { Meter } from './meter.ts';

it('gives the speed and time left of a resumed download, and no speed once it has stalled', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let shown;
  using meter = new Meter(100 * MIB, 710 * MIB, (progress) => (shown = describeProgress(progress)));
  meter.reach(100 * MIB);
  meter.reach(110 * MIB);
  vi.advanceTimersByTime(2000);
  expect(shown).toBe('110 MB of 710 MB · 5 MB/s · 2 min left');
  vi.advanceTimersByTime(6000);
  expect(shown).toBe('110 MB of 710 MB');
});
