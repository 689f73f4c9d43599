import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { allowedCpus } from '../../cpu-list.ts';

/** /proc/stat counts hundredths of a second. */
const TICK_MS = 10;

export interface CpuTimes {
  atMs: number;
  ownMs: number;
  /** Summed over the cores that this process may use. */
  idleMs: number;
  totalMs: number;
}

export function readCpuTimes(): CpuTimes {
  const { user, system } = process.cpuUsage();
  const cores =
    process.platform === 'linux'
      ? linuxCores()
      : cpus().map(({ times }) => ({ idle: times.idle, all: Object.values(times) }));
  return {
    atMs: performance.now(),
    ownMs: (user + system) / 1000,
    idleMs: cores.reduce((sum, { idle }) => sum + idle, 0),
    totalMs: cores.flatMap(({ all }) => all).reduce((sum, ms) => sum + ms, 0),
  };
}

/** Unlimited where the system's counters stand still, as in some sandboxes. */
export function availableCores(before: CpuTimes, after: CpuTimes): number {
  if (after.totalMs === before.totalMs) return Infinity;
  return (after.ownMs - before.ownMs + after.idleMs - before.idleMs) / (after.atMs - before.atMs);
}

/** The cores that no other program runs on at this instant. Unlimited where the system doesn't tell. */
export function coresFreeNow(): number {
  if (process.platform !== 'linux') return Infinity;
  const stat = readFileSync('/proc/stat', 'utf8');
  const others = Number(/^procs_running (\d+)/m.exec(stat)?.[1] ?? 1) - 1;
  return (stat.match(/^cpu\d/gm)?.length ?? Infinity) - others;
}

let allowed: Set<number> | undefined;

/** Node's own list reads every core's clock speed too, and has the cores that this process is kept from. */
function linuxCores(): { idle: number; all: number[] }[] {
  const cores = (allowed ??= new Set(allowedCpus(readFileSync('/proc/self/status', 'utf8'))));
  return [...readFileSync('/proc/stat', 'utf8').matchAll(/^cpu(\d+) (.*)$/gm)]
    .filter(([, core]) => cores.size === 0 || cores.has(Number(core)))
    .map(([, , fields = '']) => {
      const all = fields.split(' ').map((ticks) => Number(ticks) * TICK_MS);
      const [, , , idle = 0, waitingForDisk = 0] = all;
      return { idle: idle + waitingForDisk, all };
    });
}
