import fc from 'fast-check';
import { expect, it } from 'vitest';
import { sampleExport } from '../../../e2e/support/chat-exports.ts';
import { toArchivedChat } from './foreign-chat.ts';
import { createOmissions } from './left-out.ts';
import { readExport } from './read-export.ts';

const NOON = Date.UTC(2024, 4, 1, 12);

async function read(name) {
  const { leaveOut, describe } = createOmissions();
  const found = await Array.fromAsync(readExport(sampleExport(name), leaveOut));
  return { app: found[0].app, chats: found.map(({ chat }) => chat), leftOut: describe() };
}

/** A line for each message, indented by its depth, with reasoning in brackets and a star on the one shown. */
function outline({ messages, shownMessageId }) {
  const depths = new Map();
  return messages.map(({ id, parentId, parts }) => {
    depths.set(id, (depths.get(parentId) ?? -1) + 1);
    const text = parts.map((part) => (part.kind === 'reasoning' ? `[${part.text}] ` : part.text)).join('');
    return '  '.repeat(depths.get(id)) + text + (id === shownMessageId ? ' *' : '');
  });
}

it("reads ChatGPT's branches, reasoning and dates, without its tools and citation marks", async () => {
  const { app, chats, leftOut } = await read('conversations.json');

  expect(app).toBe('ChatGPT');
  expect(outline(chats[0])).toEqual([
    'Where is this café?',
    '  [The sign is in German.] It is in Zürich. *',
    '  Try the lake promenade.',
  ]);
  expect(chats[0]).toMatchObject({ title: 'Café in Zürich', createdAtMs: NOON + 250, updatedAtMs: NOON + 600_500 });
  expect(chats[0].messages[1]).toMatchObject({ createdAtMs: NOON + 6000, details: { modelName: 'o3' } });
  expect(chats[1].title).toBe('東京の天気はどうですか');
  expect(leftOut).toEqual(['1 image or recording', '2 tool calls and results', '1 entry in an unknown format']);
});

it("reads LM Studio's versions as siblings, and goes on from the selected one", async () => {
  const { chats, leftOut } = await read('lm-studio');

  expect(outline(chats[0])).toEqual([
    'How long does it rise?',
    '  [It depends on warmth.] About five hours.',
    '    And in winter? *',
    '  Overnight.',
  ]);
  expect(chats[0]).toMatchObject({
    title: 'Sourdough',
    pinned: true,
    createdAtMs: NOON,
    settings: { systemPrompt: 'You are a baker.' },
  });
  expect(leftOut).toEqual(['1 image or recording']);
});

it.each(['jan', 'jan/threads/t-1/thread.json', 'jan/threads/t-1/messages.jsonl'])(
  'reads a Jan thread from %s, and mends an answer that has no parent',
  async (name) => {
    const { chats } = await read(name);

    expect(chats.map(outline)).toEqual([
      [
        'Why does it squeak?',
        '  [Dry links squeak.] It needs oil.',
        '    Which oil?',
        '      [Rain matters.] Wet lube. *',
        '      Wax.',
      ],
    ]);
    expect(chats[0]).toMatchObject({ title: 'Bicycle chain', createdAtMs: NOON, updatedAtMs: NOON + 900_500 });
  },
);

it("reads both of Open WebUI's forms of reasoning, and its bare chats", async () => {
  const { chats, leftOut } = await read('open-webui.json');

  expect(chats.map(outline)).toEqual([
    ['Is 91 prime?', "  [Try 7, since 7 < 10.\nIt's 7 × 13.] No. *", '  [13 divides it.] It is not.'],
    ['Is 97 prime? *'],
  ]);
  expect(chats[0]).toMatchObject({ createdAtMs: NOON, settings: { systemPrompt: 'Show your work.' } });
  expect(chats[0].messages[0].attachments).toMatchObject([{ name: 'sieve.txt', text: '2 3 5 7' }]);
  expect(leftOut).toEqual(['1 image or recording', '1 tool call or result']);
});

it("reads llama.cpp's sessions with their system prompt and text files", async () => {
  const { chats } = await read('llama-cpp.jsonl');

  expect(chats.map(outline)).toEqual([
    ['When is high tide?', '  [The table says so.] At 06:12. *', 'When is low tide?'],
  ]);
  expect(chats[0]).toMatchObject({ updatedAtMs: NOON + 30_000, settings: { systemPrompt: 'You are a sailor.' } });
  expect(chats[0].messages[0].attachments).toMatchObject([{ name: 'tides.csv', text: 'high,06:12' }]);
});

it('keeps the place of a question that was only an image, and counts a message of an unknown role', () => {
  const { leaveOut, describe } = createOmissions();
  const said = (text) => [{ kind: 'text', text }];
  const messages = [
    { id: 'q', role: 'User', parts: [], hadMedia: true },
    { id: 'n', parentId: 'q', role: 'narrator', parts: said('Meanwhile') },
    { id: 'a', parentId: 'n', role: 'assistant', parts: said('A heron.') },
  ];

  expect(outline(toArchivedChat('app', { messages }, leaveOut, 0))).toEqual([
    '[Image or file, not imported]',
    '  A heron. *',
  ]);
  expect(describe()).toEqual(['1 hidden or system message']);
});

it('keeps every message once, parents first, however the links dangle or loop', () => {
  const links = fc.array(fc.tuple(fc.option(fc.nat(25)), fc.constantFrom('user', 'assistant', 'tool'), fc.nat(5)), {
    maxLength: 20,
  });
  fc.assert(
    fc.property(links, (nodes) => {
      const foreign = nodes.map(([parent, role, createdAtMs], index) => ({
        id: String(index),
        parentId: parent?.toString(),
        role,
        createdAtMs,
        parts: [{ kind: 'text', text: 'Hello' }],
      }));
      const { messages } = toArchivedChat('app', { messages: foreign }, () => {}, 0);
      const ids = messages.map(({ id }) => id);

      expect(ids.toSorted()).toEqual(
        foreign
          .filter(({ role }) => role !== 'tool')
          .map(({ id }) => id)
          .toSorted(),
      );
      expect(messages.every(({ parentId }, at) => parentId === null || ids.slice(0, at).includes(parentId))).toBe(true);
    }),
    { seed: 1, numRuns: 300 },
  );
});
