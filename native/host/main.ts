import { createBirpc } from 'birpc';
import { createHost } from './host.ts';
import { dieWithParent } from './lifeline.ts';
import type { HostCalls, HostEvent, OwnerCalls } from '../protocol/calls.ts';
import { readUsage } from './usage.ts';
import { keepYoungSpaceSmall } from './young-space.ts';

const USAGE_INTERVAL_MS = 250;

dieWithParent();
keepYoungSpaceSmall();

const owner = createBirpc<OwnerCalls, HostCalls>(createHost(report), {
  post: (message) => {
    // A reply comes after its call's events, and the owner reads the peak memory with it.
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
