import fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { homeWithChats } from '../../../e2e/support/history.ts';
import { openDatabase } from '../../store/database.ts';
import { searchChats } from './search.ts';
import { snippetOf } from './snippet.ts';
import { parseQuery } from './terms.ts';

const TEXTS = {
  french: 'Une CRÈME brûlée, s’il vous plaît',
  german: 'Die Straße nach Łódź',
  turkish: 'İstanbul ve ırmak',
  greek: 'Ο ΔΡΌΜΟΣ',
  russian: 'Ёлка в лесу',
  arabic: 'مَرْحَبًا بكم',
  hindi: 'नमस्ते दुनिया',
  chinese: '我明天去北京看猫',
  japanese: '東京でＰｙｔｈｏｎのガイドを読む',
  korean: '서울에서 만나요',
  thai: 'ฉันชอบกาแฟมาก',
  operators: 'cats AND dogs NOT "fish" NEAR(pond) title:birds -frogs',
  cpp: 'I write C++ and snake_case',
  csharp: 'I write C# at 100% 🚀',
  long: `${'before '.repeat(500)}needle${' after'.repeat(500)}`,
};
const db = openDatabase(
  await homeWithChats([
    ...Object.entries(TEXTS).map(([id, text]) => ({ id, title: `${id}0`, texts: [text] })),
    { id: 'new', title: 'Newer', atMs: Date.UTC(2025, 0), texts: ['A walrus', 'The walrus'] },
    { id: 'old', title: 'Older', atMs: Date.UTC(2023, 0), texts: ['Another walrus'] },
    { id: 'titled', title: 'Walrus facts', atMs: Date.UTC(2022, 0), texts: ['Tusks'] },
  ]),
);
afterAll(() => db.close());

const titlesFor = (query, limit?) => searchChats(db, query, limit).map((hit) => hit.title);
const marked = ({ snippet, matches }) => matches.map(([start, end]) => snippet.slice(start, end));

it.each([
  ['creme BRULEE', 'french', ['CRÈME', 'brûlée']],
  ['crème'.normalize('NFD'), 'french', ['CRÈME']],
  ["s'il", 'french', ['s’il']],
  ['brul', 'french', ['brûlée']],
  ['strasse lodz', 'german', ['Straße', 'Łódź']],
  ['istanbul IRMAK', 'turkish', ['İstanbul', 'ırmak']],
  ['δρομος', 'greek', ['ΔΡΌΜΟΣ']],
  ['елка', 'russian', ['Ёлка']],
  ['مرحبا', 'arabic', ['مَرْحَبًا']],
  ['दुनिया', 'hindi', ['दुनिया']],
  ['北京', 'chinese', ['北京']],
  ['猫', 'chinese', ['猫']],
  ['東京 ガイド', 'japanese', ['東京', 'ガイド']],
  ['python', 'japanese', ['Ｐｙｔｈｏｎ']],
  ['서울', 'korean', ['서울']],
  ['กาแฟ', 'thai', ['กาแฟ']],
  ['dogs NOT fish', 'operators', ['dogs', 'NOT', 'fish']],
  ['"fish NEAR( title:birds -frogs', 'operators', ['fish', 'NEAR', 'title:birds', 'frogs']],
  ['c++', 'cpp', ['C++']],
  ['snake_case', 'cpp', ['snake_case']],
  ['c# 100%', 'csharp', ['C#', '100%']],
  ['🚀', 'csharp', ['🚀']],
])('finds %s, and marks it', (query, id, matches) => {
  const hits = searchChats(db, query);
  expect(hits.map((hit) => hit.title)).toEqual([`${id}0`]);
  expect(marked(hits[0])).toEqual(matches);
});

it.each(['cats OR walrus', 'walr*', '京北', 'カイド', '"', '*', '   '])('finds nothing for %j', (query) => {
  expect(titlesFor(query)).toEqual([]);
});

it('lists each chat once: matching titles, then the newest', () => {
  expect(titlesFor('walrus')).toEqual(['Walrus facts', 'Newer', 'Older']);
  expect(titlesFor('walrus', 1)).toEqual(['Walrus facts']);
  expect(searchChats(db, 'walrus')[0].messageId).toBeNull();
});

it('shows a short snippet from the middle of a long message', () => {
  expect(searchChats(db, 'needle')[0].snippet).toMatch(/^…(before ){1,4}needle( after){5,25}…$/);
});

it('takes anything that can be typed', () => {
  const typed = fc.oneof(fc.string(), fc.string({ unit: 'binary' }));
  fc.assert(
    fc.property(typed, (query) => {
      expect(searchChats(db, query)).toBeInstanceOf(Array);
      const { snippet, matches } = snippetOf(query, parseQuery(query));
      expect(matches.every(([start, end]) => start >= 0 && start < end && end <= snippet.length)).toBe(true);
    }),
    { seed: 1, numRuns: 300 },
  );
});
