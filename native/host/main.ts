import { createBirpc } from 'birpc';
import { createHost } from './host.ts';
import { dieWithParent } from './lifeline.ts';
import type { HostCalls, HostEvent, OwnerCalls } from './protocol.ts';

const USAGE_INTERVAL_MS = 250;

dieWithParent();
// Ctrl+C reaches the whole process group, and it is for the owner to decide what it stops.
process.on('SIGINT', () => {});

const owner = createBirpc<OwnerCalls, HostCalls>(createHost(report), {
  post: (message) => {
    // The owner reads the peak memory as a call ends.
    if (message.t === 's') reportUsage();
    // JSON would drop an error's message. A failed send means that the owner is gone, and so is this process.
    process.send?.(message.e instanceof Error ? { ...message, e: { message: message.e.message } } : message, () => {});
  },
  on: (receive) => process.on('message', receive),
  eventNames: ['report'],
});

function report(event: HostEvent): void {
  void owner.report(event);
}

function reportUsage(): void {
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  const cpuMs = (userCPUTime + systemCPUTime) / 1000;
  report({ type: 'usage', residentBytes: process.memoryUsage.rss(), peakResidentBytes: maxRSS * 1024, cpuMs });
}

reportUsage();
setInterval(reportUsage, USAGE_INTERVAL_MS);
