import { expect, it } from 'vitest';
import { groupByDate } from './date-groups.ts';

it('groups chats by the local calendar, with pinned ones apart', () => {
  const dates = [
    '2020-01-01T12:00',
    '2025-04-02T00:00',
    '2025-04-01T23:59',
    '2025-03-26T00:00',
    '2025-03-25T23:59',
    '2025-02-10T12:00',
    '2024-12-31T23:59',
    '2024-01-01T00:00',
  ];
  const chats = dates.map((date, index) => ({ id: date, pinned: index === 0, updatedAtMs: new Date(date).getTime() }));

  const groups = groupByDate(chats, new Date('2025-04-02T00:05'));

  expect(groups.map(([label, members]) => `${label}: ${members.length}`)).toEqual([
    'Pinned: 1',
    'Today: 1',
    'Yesterday: 1',
    'Previous 7 days: 1',
    'Previous 30 days: 1',
    'February: 1',
    '2024: 2',
  ]);
});
