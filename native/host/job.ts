import { randomBytes } from 'node:crypto';
import type { JobEvent } from '../protocol/calls.ts';

/** A call that can be stopped, and tells how far it is. */
export interface Job {
  signal: AbortSignal;
  report(event: JobEvent): void;
}

export const newCallId = (): string => `call_${randomBytes(12).toString('hex')}`;

export const perSecond = (count: number, ms: number): number => (count > 0 && ms > 0 ? (1000 * count) / ms : 0);
