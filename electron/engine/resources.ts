import type { Core } from '../core.ts';
import { type BandwidthMeter, createBandwidthMeter } from './process/bandwidth.ts';
import { createProber, type Prober } from './process/probe.ts';
import { createLearned, type Learned } from './stored/learned.ts';
import { createMeasurements, type Measurements } from './stored/measurements.ts';
import { createReports, type Reports } from './stored/reports.ts';

/** What all runners share: the ways to look at the computer, and the stores. */
export interface Resources {
  core: Core;
  prober: Prober;
  bandwidth: BandwidthMeter;
  learned: Learned;
  measurements: Measurements;
  reports: Reports;
  /** When the computer last woke from sleep. */
  wokeAtMs(): number;
}

export function createResources(core: Core, wokeAtMs = (): number => -Infinity): Resources {
  const measurements = createMeasurements(core.db);
  return {
    core,
    prober: createProber(core),
    bandwidth: createBandwidthMeter(core, measurements),
    learned: createLearned(core.db),
    measurements,
    reports: createReports(core.db),
    wokeAtMs,
  };
}
