import { expect, it } from 'vitest';
import { textMessage } from '../../protocol/message.ts';
import { ChatFormat } from './chat-format.ts';
import { Prompt } from './prompt.ts';

/** Leaves a prompt as text, so that it can be compared. */
const SPELLING = {
  bosText: '',
  eosText: '',
  escape: (text) => text,
  escapeAll: (data) => data,
  encodePrompt: (text) => text,
  encodeContinuation: () => [],
};
const TURNS = '{% for m in messages %}[{{ m.role }}]{{ m.content }}{% endfor %}[assistant]';
const HELLO = [textMessage('user', 'Hi')];

const formatOf = (template) => new ChatFormat({ 'tokenizer.chat_template': template }, SPELLING);
const spell = (template, request) => new Prompt({ prompt: HELLO, ...request }, formatOf(template), SPELLING).tokens;

it("turns reasoning off by the template's switch, or by closing the thought that it opens", () => {
  const switched = `${TURNS}{% if enable_thinking is false %}<think></think>{% endif %}`;
  expect(spell(switched, {})).toBe('[user]Hi[assistant]');
  expect(spell(switched, { reasoning: false })).toBe('[user]Hi[assistant]<think></think>');
  expect(spell(`${TURNS}<think>`, { reasoning: false })).toBe('[user]Hi[assistant]<think></think>\n\n');
});

it('tells whether reasoning can be switched, and whether it is on at first', () => {
  const traits = (ending) => Object.values(formatOf(TURNS + ending).reasoningTraits);
  expect(traits('')).toEqual([false, false]);
  expect(traits('<think>')).toEqual([true, true]);
  expect(traits('{% if enable_thinking %}Think.{% endif %}')).toEqual([true, false]);
});

it('opens a thought once when it goes on from one', () => {
  const answerSoFar = [
    { kind: 'reasoning', text: 'Hm.' },
    { kind: 'text', text: 'So' },
  ];
  expect(spell(`${TURNS}<think>`, { answerSoFar })).toBe('[user]Hi[assistant]<think>Hm.</think>\n\nSo');
  expect(spell(TURNS, { answerSoFar: answerSoFar.slice(0, 1) })).toBe('[user]Hi[assistant]<think>\nHm.');
});

it('joins turns for a template that wants no system message and strict alternation', () => {
  const strict = `{% for m in messages %}{% if (m.role == 'user') != (loop.index0 % 2 == 0) %}{{ raise_exception('No') }}{% endif %}{% endfor %}${TURNS}`;
  const prompt = [textMessage('system', 'Be brief.'), ...HELLO, ...HELLO];
  expect(spell(strict, { prompt })).toBe('[user]Be brief.\n\nHi\n\nHi[assistant]');
});

it('keeps every system message with a template that reads only the first', () => {
  const firstOnly = TURNS.replace(
    '[{{ m.role }}]{{ m.content }}',
    "{% if loop.first or m.role != 'system' %}$&{% endif %}",
  );
  const [one, two, late] = ['One', 'Two', 'Late'].map((text) => textMessage('system', text));
  const prompt = [one, two, ...HELLO, late];
  expect(spell(firstOnly, { prompt })).toBe('[system]One\n\nTwo[user]Hi\n\nLate[assistant]');
  expect(spell(TURNS, { prompt })).toBe('[system]One[system]Two[user]Hi[system]Late[assistant]');
});

it('gives a model without a template a transcript, which ends where the user would speak', () => {
  expect(spell(undefined, {})).toBe('User: Hi\n\nAssistant:');
  expect(formatOf(undefined).stopStrings).toContain('\nUser:');
});

it('presents tools by the template where it knows them, and else in a system message', () => {
  const native =
    '{% for t in tools or [] %}[tool]{{ t.function.name }}{% endfor %}{% for m in messages %}[{{ m.role }}]{{ m.content }}' +
    '{% for c in m.tool_calls or [] %}[TOOL_CALLS]{{ c.function.name }}[ARGS]{{ c.function.arguments | tojson }}{% endfor %}{% endfor %}';
  const called = {
    role: 'assistant',
    parts: [
      { kind: 'tool-call', id: 'a', name: 'add', arguments: '{"n":1}' },
      { kind: 'tool-result', callId: 'a', text: '2' },
    ],
  };
  const request = { prompt: [...HELLO, called], tools: [{ name: 'add' }] };
  expect(spell(native, request)).toBe('[tool]add[user]Hi[assistant][TOOL_CALLS]add[ARGS]{"n": 1}[tool]2');
  expect(spell(TURNS, request)).toMatch(/^\[system\]You can call.*"add".*\[user\]<tool_response>\n2\n/s);
});
