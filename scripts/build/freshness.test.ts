import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { tempFolder } from '../../e2e/support/cli.ts';
import { isFresh, readRecord, writeRecord } from './freshness.ts';

function built({ startedAtMs = Infinity, library = [] } = {}) {
  const folder = tempFolder();
  const [input, output, record] = ['in.ts', 'out.js', 'record.json'].map((name) => join(folder, name));
  for (const file of [input, output]) writeFileSync(file, 'first');
  writeRecord(record, { inputs: [input, ...library], outputs: [output] }, startedAtMs);
  return { input, output, record };
}

it('is fresh until an input changes', () => {
  const { input, record } = built();
  expect(isFresh(record, [input])).toBe(true);
  writeFileSync(input, 'the second');
  expect(isFresh(record, [input])).toBe(false);
});

it.each(['input', 'output', 'record'])('is stale without its %s', (name) => {
  const files = built();
  rmSync(files[name]);
  expect(isFresh(files.record, [])).toBe(false);
});

it('is stale when a source is added', () => {
  const { input, record } = built();
  expect(isFresh(record, [input, `${input}.new`])).toBe(false);
});

it('is stale when an input was saved while it was building', () => {
  expect(isFresh(built({ startedAtMs: 0 }).record, [])).toBe(false);
});

it('names each bundled package once, nested and scoped ones too', () => {
  const library = ['/p/node_modules/a/x.js', '/p/node_modules/a/y.js', '/p/node_modules/a/node_modules/@s/b/lib/z.js'];
  expect(readRecord(built({ library }).record).libraries).toEqual([
    '/p/node_modules/a',
    '/p/node_modules/a/node_modules/@s/b',
  ]);
});
