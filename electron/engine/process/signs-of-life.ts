import type { HostEvent, JobId } from '../../../native/protocol/calls.ts';
import type { Silence } from './watchdog.ts';

/** While tokens flow the process's memory stands still, and each reading holds up one of the engine's threads. */
const FLOWING_TICK_MS = 500;
/** Reporting its usage costs the process far less CPU than this share of a core. */
const WORKING_SHARE = 0.03;
const WORKING_CPU_MS = 50;

export interface SignsOfLife {
  hear(event: HostEvent): void;
  /** A call began or ended, and this many now run. */
  countCalls(count: number): void;
  /** Moves the clock on by a tick, and says whether a reading is due. */
  advance(): boolean;
  read(stats: { cpuMs: number; waitsForDisk?: boolean }): Silence;
}

/** Its clock advances by ticks, so it stands still while the computer sleeps or Headroom itself is held up. */
export function trackSignsOfLife(tickMs: number): SignsOfLife {
  let nowMs = 0;
  let readAtMs = 0;
  let progressAtMs = 0;
  let messageAtMs = 0;
  let work = { atMs: 0, cpuMs: 0 };
  let calls = 0;
  const writers = new Set<JobId>();
  /** Only while every call writes: a batch with another's prompt in it takes far longer than a token. */
  let pace: { tokenAtMs: number; slowestGapMs: number | null } | null = null;
  return {
    hear(event) {
      messageAtMs = nowMs;
      if (event.type === 'usage') return;
      progressAtMs = nowMs;
      if (event.type === 'written') writers.add(event.job);
      else if ('job' in event) writers.delete(event.job);
      const slowestGapMs = pace && Math.max(pace.slowestGapMs ?? 0, nowMs - pace.tokenAtMs);
      pace = writers.size >= calls ? { tokenAtMs: nowMs, slowestGapMs } : null;
    },
    countCalls(count) {
      calls = count;
      writers.clear();
      pace = null;
    },
    advance() {
      nowMs += tickMs;
      const isFlowing = pace !== null && pace.tokenAtMs >= readAtMs;
      return !isFlowing || nowMs - readAtMs >= FLOWING_TICK_MS;
    },
    read({ cpuMs, waitsForDisk }) {
      readAtMs = nowMs;
      const worked = cpuMs - work.cpuMs >= Math.max(WORKING_CPU_MS, (nowMs - work.atMs) * WORKING_SHARE);
      if (worked || waitsForDisk) work = { atMs: nowMs, cpuMs };
      return {
        progressMs: nowMs - progressAtMs,
        workMs: nowMs - work.atMs,
        messageMs: waitsForDisk === undefined ? null : nowMs - messageAtMs,
        slowestTokenGapMs: pace?.slowestGapMs ?? null,
      };
    },
  };
}
