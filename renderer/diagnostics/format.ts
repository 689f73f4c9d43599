import { BACKEND_NAMES } from '../../electron/contract/hardware.ts';
import type { PlanView } from '../../electron/contract/plan.ts';
import { formatBytes, MIB } from '../../electron/contract/units.ts';

export const formatMiB = (mib: number): string => formatBytes(mib * MIB);

export const formatMoment = (atMs: number): string =>
  new Date(atMs).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function summarisePlan({ label, mode, backend, contextSize, batchSize }: PlanView): string {
  const place = mode === 'cpu' ? label : `${label} (${BACKEND_NAMES[backend]})`;
  return `${place} · context ${contextSize.toLocaleString()} · batch ${batchSize.toLocaleString()}`;
}
