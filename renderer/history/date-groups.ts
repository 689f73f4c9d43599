import type { ChatSummary } from '../../electron/contract/chats.ts';

// Spelled out, since loading Intl's calendars would slow the launch.
const MONTHS = 'January February March April May June July August September October November December'.split(' ');

const RECENT = [
  { daysBack: 0, label: 'Today' },
  { daysBack: 1, label: 'Yesterday' },
  { daysBack: 7, label: 'Previous 7 days' },
  { daysBack: 30, label: 'Previous 30 days' },
];

/** Chats under their headings, in the order given. Days are the local calendar's, whatever their length in hours. */
export function groupByDate(chats: ChatSummary[], now: Date): [label: string, chats: ChatSummary[]][] {
  const midnightBefore = (days: number): number =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate() - days).getTime();
  const starts = RECENT.map(({ daysBack, label }) => ({ label, startMs: midnightBefore(daysBack) }));

  function labelOf({ pinned, updatedAtMs }: ChatSummary): string {
    if (pinned) return 'Pinned';
    const recent = starts.find(({ startMs }) => updatedAtMs >= startMs);
    if (recent) return recent.label;
    const date = new Date(updatedAtMs);
    return date.getFullYear() === now.getFullYear() ? MONTHS[date.getMonth()]! : String(date.getFullYear());
  }
  return [...Map.groupBy(chats, labelOf)];
}
