import { createBirpc } from 'birpc';
import { createHost } from './host.ts';
import { dieWithParent } from './lifeline.ts';
import type { HostCalls, HostEvent, OwnerCalls } from '../protocol/calls.ts';
import { readUsage } from './usage.ts';
import { keepYoungSpaceSmall } from './young-space.ts';

const USAGE_INTERVAL_MS = 250;
/** A message wakes its readers, which take a core from the engine and so stall all its threads. */
const TEXT_INTERVAL_MS = 50;

dieWithParent();
keepYoungSpaceSmall();

const waiting: HostEvent[] = [];
let textPause: NodeJS.Timeout | undefined;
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

/** Text goes out once the engine has started on the next token, and in bursts where tokens come quickly. */
function report(event: HostEvent): void {
  waiting.push(event);
  if (event.type !== 'written') sendWaiting();
  else if (!textPause) sendText();
}

function sendText(): void {
  textPause = undefined;
  if (waiting.length === 0) return;
  setImmediate(sendWaiting);
  textPause = setTimeout(sendText, TEXT_INTERVAL_MS);
}

function sendWaiting(): void {
  for (const event of waiting.splice(0)) void owner.report(event);
}

report(readUsage());
setInterval(() => report(readUsage()), USAGE_INTERVAL_MS);
