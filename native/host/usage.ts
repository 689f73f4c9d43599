import { readFileSync } from 'node:fs';
import type { HostEvent } from '../protocol/calls.ts';

export function readUsage(): HostEvent {
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  // On Linux `maxRSS` starts at the size of the parent, from which this process was forked.
  const ownPeak =
    process.platform === 'linux' ? /VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1] : undefined;
  return {
    type: 'usage',
    residentBytes: process.memoryUsage.rss(),
    peakResidentBytes: Number(ownPeak ?? maxRSS) * 1024,
    cpuMs: (userCPUTime + systemCPUTime) / 1000,
  };
}
