import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, test } from '@playwright/test';
import { appendPart } from '../../electron/contract/answer.ts';
import { createRemoteServers } from '../../electron/remote/remote-servers.ts';
import { openDatabase } from '../../electron/store/database.ts';
import { tempFolder } from '../support/cli.ts';
import { knownTextModel, numberedWords } from '../support/known-text.ts';
import { startLlamaServer } from '../support/llama-server.ts';
import { need } from '../support/need.ts';
import { serve } from '../support/serve.ts';

const KEY = 'the-right-key';
const TEXT = numberedWords(40);
const question = { role: 'user', parts: [{ kind: 'text', text: 'Count.' }] };

function openServers() {
  const keys = new Map();
  const db = openDatabase(tempFolder());
  return { db, keys, servers: createRemoteServers({ db, secrets: keys }) };
}

/** Resolves with the failure too, beside the text that came before it. */
async function ask(servers, request, { signal, onText } = {}) {
  const result = { parts: [], text: '' };
  const onEvent = (event) => {
    if (event.type === 'context') result.use = event.use;
    if (event.type !== 'part') return;
    result.parts = appendPart(result.parts, event.part);
    result.text += event.part.text;
    onText?.(result.text);
  };
  const outcome = await servers
    .answer(servers.get()[0].models[0], { prompt: [question], ...request }, { signal, onEvent })
    .catch((error) => ({ error }));
  return { ...result, ...outcome };
}

const PEERS = {
  'llama-server': (model) =>
    need(test, startLlamaServer(model, ['--api-key', KEY, '--ctx-size', '512', '--parallel', '1'])),
  'another Headroom': async (model) => {
    const { url, cli } = await serve([model, '--context', '512'], { env: { HEADROOM_API_KEY: KEY } });
    return { url, kill: () => cli.stop('SIGKILL') };
  },
};

for (const [name, start] of Object.entries(PEERS)) {
  test.describe.serial(name, () => {
    let peer, db, keys, servers;
    test.beforeAll(async () => {
      peer = await start(await knownTextModel(TEXT, { name: 'counter', weightMiB: 128 }));
      ({ db, keys, servers } = openServers());
    });
    test.afterAll(() => peer?.kill());

    test('a wrong key is refused in clear words, and nothing is saved', async () => {
      await expect(servers.add(peer.url, 'wrong')).rejects.toThrow('refused the key');
      expect(servers.get()).toEqual([]);
    });

    test('its models are listed, and its key stays out of the database', async () => {
      const added = await servers.add(new URL(peer.url).host, ` ${KEY}\n`);
      expect(added).toMatchObject({ url: peer.url, models: [{ kind: 'remote', name: 'counter' }] });
      expect([...keys.values()]).toEqual([KEY]);
      expect(JSON.stringify(db.prepare('SELECT * FROM preferences').all())).not.toContain(KEY);
    });

    test('an answer streams, ends at its limit and can be continued', async () => {
      const begun = await ask(servers, { maxTokens: 5, sampling: { temperature: 0, topK: 40 } });
      expect(begun).toMatchObject({ text: numberedWords(5), stopReason: 'length', tokens: 5 });
      const rest = await ask(servers, { answerSoFar: begun.parts });
      expect(rest).toMatchObject({ text: TEXT.slice(begun.text.length), stopReason: 'end' });
    });

    test('a chat that outgrows the context loses its oldest turns', async () => {
      const exchange = [
        { role: 'user', parts: [{ kind: 'text', text: 'long '.repeat(40) }] },
        { role: 'assistant', parts: [{ kind: 'text', text: 'Yes' }] },
      ];
      const answer = await ask(servers, { prompt: [...exchange, ...exchange, ...exchange, question], maxTokens: 1 });
      expect(answer).toMatchObject({ text: 'w0001', use: { droppedTurns: 4 } });
      expect((await ask(servers, { prompt: 'long '.repeat(200) })).error.cause).toBe('prompt-too-long');
    });

    test('Stop ends the answer', async () => {
      const stop = new AbortController();
      expect(await ask(servers, {}, { signal: stop.signal, onText: () => stop.abort() })).toMatchObject({
        stopReason: 'stopped',
      });
    });

    test('a cut stream keeps its text, and a server that is gone is called unreachable', async () => {
      const cut = await ask(servers, {}, { onText: () => void peer.kill() });
      expect(cut.error.message).toContain('was cut before the answer ended');
      expect(cut.text).toMatch(/^w0001/);
      expect((await ask(servers)).error.message).toContain('can’t reach');
    });
  });
}

test('the replies that a real server gives only on a bad day are each explained', async () => {
  let reply = (response) => response.writeHead(400).end();
  const respond = (request, response) =>
    request.method === 'GET' ? response.end('{"data":[{"id":"m"}]}') : reply(response);
  await using http = createServer(respond).listen(0, '127.0.0.1');
  await once(http, 'listening');
  const { servers } = openServers();
  await servers.add(`127.0.0.1:${http.address().port}`, KEY);
  const answerTo = (status, headers, body) => {
    reply = (response) => response.writeHead(status, { connection: 'close', ...headers }).end(body);
    return ask(servers);
  };
  const streamOf = (...chunks) =>
    answerTo(
      200,
      { 'content-type': 'text/event-stream' },
      chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\r\n\r\n`).join(''),
    );
  const piece = (delta, finish_reason) => ({ choices: [{ delta, finish_reason }] });

  expect((await answerTo(429, { 'retry-after': '20' })).error.message).toContain(
    'rate limit is reached. Try again in 20 seconds',
  );
  expect((await answerTo(403, {}, `{"error":{"message":"Bad key ${KEY}"}}`)).error.message).toContain('“Bad key …”');
  expect((await answerTo(307, { location: '/elsewhere' })).error.message).toContain('has moved');
  expect((await answerTo(502, {}, '<html>')).error.message).toContain('failed (502)');
  expect((await answerTo(200, { 'content-type': 'text/html' }, '<html>')).error.message).toContain('did not stream');
  expect(await streamOf(piece({ content: 'Half' }))).toMatchObject({
    text: 'Half',
    error: { message: expect.stringContaining('was cut') },
  });
  expect(await streamOf(piece({ content: 'Half' }), { error: 'out of memory' })).toMatchObject({
    text: 'Half',
    error: { message: expect.stringContaining('out of memory') },
  });
  expect((await streamOf(piece({ reasoning: 'Hm' }), piece({ content: 'Yes' }, 'stop'))).parts).toEqual([
    { kind: 'reasoning', text: 'Hm' },
    { kind: 'text', text: 'Yes' },
  ]);
});
