import { readSystemFile, tableValue } from './system-files.ts';

const MS_PER_CLOCK_TICK = 10;

export interface ProcessStats {
  residentBytes: number;
  peakResidentBytes: number;
  /** Resident, without mapped file pages. */
  ownBytes: number;
  cpuMs: number;
  waitsForDisk: boolean;
}

/** A look from outside, which works while the process is too busy or too stuck to report. Linux only. */
export function readProcessStats(pid: number): ProcessStats | null {
  if (process.platform !== 'linux') return null;
  const status = readSystemFile(`/proc/${pid}/status`);
  const residentBytes = tableValue(status, 'VmRSS');
  if (residentBytes === undefined) return null;

  // The fields follow the program's name, which may hold spaces; see proc_pid_stat(5).
  const stat = readSystemFile(`/proc/${pid}/stat`);
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return {
    residentBytes,
    peakResidentBytes: tableValue(status, 'VmHWM') ?? residentBytes,
    ownBytes: residentBytes - (tableValue(status, 'RssFile') ?? 0),
    cpuMs: (Number(fields[11]) + Number(fields[12])) * MS_PER_CLOCK_TICK,
    waitsForDisk: fields[0] === 'D',
  };
}
