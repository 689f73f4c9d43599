import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, it } from 'vitest';
import { findUpdate } from './releases.ts';

const url = 'https://example.org/releases/new';

async function checkAgainst(handler) {
  await using server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return await findUpdate(`http://127.0.0.1:${server.address().port}/latest`, '1.9.0', fetch);
}
const checkRelease = (release) => checkAgainst((_, response) => response.end(JSON.stringify(release)));

it('links to a newer version, comparing numbers and not letters', async () => {
  expect(await checkRelease({ tag_name: 'v1.10.0', html_url: url })).toEqual({ kind: 'newer', version: '1.10.0', url });
});

it.each(['v1.9.0', '1.8.7', 'v1.9.0-beta.1'])('finds nothing new in %s', async (tag) => {
  expect(await checkRelease({ tag_name: tag, html_url: url })).toEqual({ kind: 'current' });
});

it('never offers a link that is not a web page', async () => {
  expect(await checkRelease({ tag_name: 'v2.0.0', html_url: 'file:///tmp/program' })).toMatchObject({ kind: 'failed' });
});

it.each([
  ['a sign-in page', (_, response) => response.end('<html>'), /names no version/],
  ['an error', (_, response) => response.writeHead(503).end(), /error 503/],
  ['a cut connection', (request) => request.destroy(), /did not answer/],
])('says what went wrong on %s', async (_, handler, reason) => {
  expect(await checkAgainst(handler)).toEqual({ kind: 'failed', reason: expect.stringMatching(reason) });
});
