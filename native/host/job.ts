import { randomBytes } from 'node:crypto';
import type { JobEvent, JobId } from '../protocol/calls.ts';

/** A call that can be stopped, and tells how far it is. */
export interface Job {
  id: JobId;
  signal: AbortSignal;
  report(event: JobEvent): void;
}

/** A message wakes its readers, which take a core from the engine and so stall all its threads. */
export const TEXT_INTERVAL_MS = 50;

export const newCallId = (): string => `call_${randomBytes(12).toString('hex')}`;

export const perSecond = (count: number, ms: number): number => (count > 0 && ms > 0 ? (1000 * count) / ms : 0);
