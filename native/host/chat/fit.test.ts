import fc from 'fast-check';
import { expect, it } from 'vitest';
import { textMessage, textOf } from '../../protocol/message.ts';
import { fitDraft } from './fit.ts';

const count = ({ turns, answer }) => turns.reduce((sum, { parts }) => sum + 2 + textOf(parts).length, answer.length);
const chat = (sizes) =>
  sizes.map((size, index) => textMessage(index % 2 ? 'assistant' : 'user', `${index}`.padEnd(size, 'x')));
const ROOM = { wanted: 400, limit: 450 };

it('fits any chat, keeps the system prompt, and cuts the newest question only when it is alone', () => {
  const sizes = fc.array(fc.nat(700), { minLength: 1 }).filter(({ length }) => length % 2 === 1);
  fc.assert(
    fc.property(sizes, fc.nat(900), (lengths, answerLength) => {
      const turns = [textMessage('system', 'Be brief.'), ...chat(lengths)];
      const fitted = fitDraft({ turns, answer: `${'a'.repeat(answerLength)}end` }, ROOM, count);

      expect(count(fitted)).toBeLessThanOrEqual(ROOM.limit);
      expect(fitted.answer).toMatch(/end$/);
      expect(fitted.turns.slice(0, 2).map(({ role }) => role)).toEqual(['system', 'user']);
      expect(fitted.turns).toHaveLength(fitted.questionCut ? 2 : turns.length - fitted.droppedTurns);
      expect(textOf(fitted.turns.at(-1).parts) === textOf(turns.at(-1).parts)).toBe(!fitted.questionCut);
    }),
    { seed: 1 },
  );
});

it('leaves the start of a growing chat alone for several turns', () => {
  const dropped = [41, 43, 45, 47, 49].map(
    (length) => fitDraft({ turns: chat(Array(length).fill(8)), answer: '' }, ROOM, count).droppedTurns,
  );
  expect(dropped).toEqual([10, 10, 10, 10, 10]);
});
