import type { HostEvent } from '../../../native/protocol/calls.ts';
import type { MemorySample, Observation } from '../../contract/crashes.ts';
import { MIB } from '../../contract/units.ts';
import type { HostProcess } from '../host-process.ts';
import { readSystemMemory } from '../system/memory.ts';
import { type ProcessStats, readProcessStats } from '../system/process-stats.ts';
import { type GuardRules, mustStop, wasHealthy } from './guard.ts';
import { isHung, type Silence } from './watchdog.ts';

/** Each reading on macOS starts a program. */
const TICK_MS = process.platform === 'darwin' ? 500 : 100;
/** While tokens flow the process's memory stands still, and each reading holds up one of the engine's threads. */
const FLOWING_TICK_MS = 500;
const KEPT_SAMPLES = 300;
/** Reporting its usage costs the process far less CPU than this share of a core. */
const WORKING_SHARE = 0.03;
const WORKING_CPU_MS = 50;

export interface Monitor {
  /** Runs the guard and the watchdog until the returned function is called. */
  watch(rules: GuardRules, trip: (observation: Observation) => void): () => void;
  /** The memory up to now, ending with a fresh sample. */
  memory(): Promise<{ samples: MemorySample[]; wasHealthy: boolean | undefined }>;
  peakResidentBytes(): number;
}

export function createMonitor(host: HostProcess, patienceMs: number): Monitor {
  const samples: MemorySample[] = [];
  let reported = { residentBytes: 0, peakResidentBytes: 0, cpuMs: 0 };
  host.subscribe((event) => {
    if (event.type === 'usage') reported = event;
  });

  async function sample(
    rules: GuardRules,
    stats: ProcessStats | null,
  ): Promise<{ overLimit: boolean; totalBytes: number }> {
    const system = await readSystemMemory();
    const before = samples.at(-1);
    const fallBytes = before ? before.availableMiB * MIB - system.availableBytes : 0;
    samples.push({
      atMs: Date.now(),
      residentMiB: Math.round((stats ?? reported).residentBytes / MIB),
      availableMiB: Math.round(system.availableBytes / MIB),
    });
    if (samples.length > KEPT_SAMPLES) samples.shift();
    return {
      overLimit: mustStop({ system, fallBytes, ownBytes: stats?.ownBytes }, rules),
      totalBytes: system.totalBytes,
    };
  }

  function watch(rules: GuardRules, trip: (observation: Observation) => void): () => void {
    const signs = trackSignsOfLife();
    const unsubscribe = host.subscribe(signs.hear);
    let watching = true;
    const timer = setInterval(async () => {
      if (!signs.advance()) return;
      const stats = readProcessStats(host.pid);
      if (isHung(signs.read(stats ?? { cpuMs: reported.cpuMs }), patienceMs)) trip('stopped-by-watchdog');
      // With no memory left, even the reading can fail.
      const reading = await sample(rules, stats).catch(() => null);
      if (watching && reading?.overLimit) trip('stopped-by-memory-guard');
    }, TICK_MS);
    return () => {
      watching = false;
      clearInterval(timer);
      unsubscribe();
    };
  }

  return {
    watch,
    async memory() {
      const { totalBytes } = await sample({}, null);
      // The last sample shows what the dead process gave back, so it only counts where there is no other.
      const judged = samples.length > 1 ? samples.slice(0, -1) : samples;
      return { samples: judged, wasHealthy: wasHealthy(judged, totalBytes) };
    },
    peakResidentBytes: () => (readProcessStats(host.pid) ?? reported).peakResidentBytes,
  };
}

interface SignsOfLife {
  hear(event: HostEvent): void;
  /** Moves the clock on by a tick, and says whether a reading is due. */
  advance(): boolean;
  read(stats: { cpuMs: number; waitsForDisk?: boolean }): Silence;
}

/** Its clock advances by ticks, so it stands still while the computer sleeps or Headroom itself is held up. */
function trackSignsOfLife(): SignsOfLife {
  let nowMs = 0;
  let readAtMs = 0;
  let progressAtMs = 0;
  let messageAtMs = 0;
  let work = { atMs: 0, cpuMs: 0 };
  let tokenAtMs: number | null = null;
  let slowestTokenGapMs: number | null = null;
  return {
    hear(event) {
      messageAtMs = nowMs;
      if (event.type === 'usage') return;
      progressAtMs = nowMs;
      const isToken = event.type === 'written';
      slowestTokenGapMs = isToken && tokenAtMs !== null ? Math.max(slowestTokenGapMs ?? 0, nowMs - tokenAtMs) : null;
      tokenAtMs = isToken ? nowMs : null;
    },
    advance() {
      nowMs += TICK_MS;
      const isFlowing = tokenAtMs !== null && tokenAtMs >= readAtMs;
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
        slowestTokenGapMs,
      };
    },
  };
}
