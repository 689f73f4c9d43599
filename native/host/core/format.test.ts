import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { question, startModelProcess } from '../../../e2e/support/model-process.ts';
import { patchedEngine } from '../../../e2e/support/patched-engine.ts';
import { modelInTemplate } from '../../../e2e/support/real-templates.ts';

const jsonSchema = { type: 'object', properties: { a: { const: 'yes' } }, required: ['a'] };

describe.runIf(await patchedEngine().catch(() => false))('JSON in a format that expects a code fence', () => {
  let host;
  const ask = (cue, more = {}) =>
    host.ask({ prompt: question(cue), jsonSchema, reasoning: false, maxTokens: 60, ...more });
  beforeAll(async () => {
    host = await startModelProcess();
    const answers = [
      { cue: 'Fenced?', says: '```json\n{"a": "yes"}\n```' },
      { cue: 'Bare?', says: '{"a": "yes"}' },
    ];
    await host.load(await modelInTemplate('google-gemma-4-31B-it', answers));
  });
  afterAll(() => host.kill());

  it.for(['Fenced?', 'Bare?'])('comes back alone for %s', async (cue) => {
    expect(await ask(cue)).toMatchObject({ text: '{"a": "yes"}', stopReason: 'end' });
  });

  it('goes on from a given start', async () => {
    const { text } = await ask('Bare?', { answerSoFar: [{ kind: 'text', text: '{"a":' }] });
    expect(JSON.parse(`{"a":${text}`)).toEqual({ a: 'yes' });
  });
});
