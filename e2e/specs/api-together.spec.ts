import { expect, test } from '@playwright/test';
import { knownTextModel, numberedWords } from '../support/known-text.ts';
import { need } from '../support/need.ts';
import { patchedEngine } from '../support/patched-engine.ts';
import { serve } from '../support/serve.ts';

const ask = (content) => [{ role: 'user', content }];

test('four clients stream at once, and each gets its exact text through a kill that is told once', async () => {
  await need(test, patchedEngine());
  const text = numberedWords(150);
  await using server = await serve([await knownTextModel(text, { weightMiB: 64 })]);
  const streaming = new Set();
  let streamingAtKill = 0;
  async function stream(client) {
    let heard = '';
    for await (const chunk of await server.client.chat.completions.create({ messages: ask('Go on.'), stream: true })) {
      heard += chunk.choices[0].delta.content ?? '';
      if (heard) streaming.add(client);
      if (streaming.size < 4 || streamingAtKill > 0) continue;
      streamingAtKill = streaming.size;
      process.kill(server.modelProcessId(), 'SIGKILL');
    }
    streaming.delete(client);
    return heard;
  }

  expect(await Promise.all([1, 2, 3, 4].map(stream))).toEqual(Array(4).fill(text));
  expect([streamingAtKill, server.cli.ofType('crash').length, server.cli.ofType('started').length]).toEqual([4, 1, 2]);
});

test('an oversized prompt changes nothing, and a long one gets its whole answer', async () => {
  const text = numberedWords(1800);
  await using server = await serve([await knownTextModel(text)]);
  const chat = (characters) => server.client.chat.completions.create({ messages: ask('x'.repeat(characters)) });

  await expect(chat(40_000)).rejects.toMatchObject({ status: 400, code: 'context_length_exceeded' });
  expect(server.cli.ofType('started')).toHaveLength(1);

  const { choices, usage } = await chat(7000);
  expect([choices[0].message.content === text, choices[0].finish_reason]).toEqual([true, 'stop']);
  expect(usage.prompt_tokens).toBeLessThan(7100);
});
