import type { Core } from '../core.ts';
import { createProber, type Prober } from './probe.ts';
import { createLessons, type Lessons } from './stored/lessons.ts';
import { createMeasurements, type Measurements } from './stored/measurements.ts';
import { createReports, type Reports } from './stored/reports.ts';

/** What the engine's steps share. */
export interface Parts {
  core: Core;
  prober: Prober;
  lessons: Lessons;
  measurements: Measurements;
  reports: Reports;
  wokeAtMs: number;
  /** In this launch. */
  hasMeasuredBandwidth: boolean;
}

export function createParts(core: Core): Parts {
  return {
    core,
    prober: createProber(core),
    lessons: createLessons(core.db),
    measurements: createMeasurements(core.db),
    reports: createReports(core.db),
    wokeAtMs: -Infinity,
    hasMeasuredBandwidth: false,
  };
}
