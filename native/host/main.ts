import { createBirpc } from 'birpc';
import { createHost } from './host.ts';
import { dieWithParent } from './lifeline.ts';
import type { HostCalls, HostEvent, OwnerCalls } from './protocol.ts';
import { readUsage } from './usage.ts';

const USAGE_INTERVAL_MS = 250;

dieWithParent();

const owner = createBirpc<OwnerCalls, HostCalls>(createHost(report), {
  post: (message) => {
    // The owner reads the peak memory as a call ends.
    if (message.t === 's') report(readUsage());
    // JSON would drop an error's message. A failed send means that the owner is gone, and so is this process.
    process.send?.(message.e instanceof Error ? { ...message, e: { message: message.e.message } } : message, () => {});
  },
  on: (receive) => process.on('message', receive),
  eventNames: ['report'],
});

function report(event: HostEvent): void {
  void owner.report(event);
}

report(readUsage());
setInterval(() => report(readUsage()), USAGE_INTERVAL_MS);
