import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { addUp, type ModelProcess, question, startModelProcess } from '../../../e2e/support/model-process.ts';
import { need } from '../../../e2e/support/need.ts';
import { patchedEngine } from '../../../e2e/support/patched-engine.ts';
import { familyOf, modelInTemplate } from '../../../e2e/support/real-templates.ts';
import { ERRANDS, TOOLS } from '../../../e2e/support/trip.ts';
import { textOf } from '../../protocol/message.ts';

const THOUGHT = 'Is 1 < 2? 長 Yes.';
const REPORT = '{"city": "Zürich 🌊", "days": [3, 4]}';
const SCHEMA = {
  type: 'object',
  properties: { city: { type: 'string' }, days: { type: 'array', items: { type: 'integer' } } },
  required: ['city', 'days'],
};

// One process writes the start of each answer, and another, which has not seen it, the rest.
let first: ModelProcess;
let second: ModelProcess;
beforeAll(async () => void ([first, second] = [await startModelProcess(), await startModelProcess()]), 600_000);
afterAll(() => Promise.all([first.kill(), second.kill()]));

const withoutIds = (parts) => parts.map((part) => ({ ...part, id: undefined }));

describe.for(['Qwen3.5-4B', 'google-gemma-4-31B-it', 'openai-gpt-oss-120b'])('%s', (template) => {
  const calls = ERRANDS.slice(0, familyOf(template).hasOneCall ? 1 : 2);

  it.for([
    ['reasoning and tool calls', { tools: TOOLS }, calls],
    ['a required call', { tools: TOOLS, toolChoice: 'required' }, calls],
    ['reasoning and JSON under a schema', { jsonSchema: SCHEMA }, REPORT],
  ])('goes on exactly after every token of %s', async ([, fields, says], test) => {
    await need(test, patchedEngine());
    const model = await modelInTemplate(template, [{ cue: 'Go on.', thought: THOUGHT, says }]);
    await Promise.all([first, second].map((host) => host.load(model, { contextSize: 4096 })));
    const request = { prompt: question('Go on.'), reasoning: true, maxTokens: 200, ...fields };
    const whole = await first.ask(request);
    expect(textOf(whole.parts, 'reasoning').trim()).toBe(THOUGHT);
    expect(says === REPORT ? whole.text : whole.toolCalls).toEqual(says);
    const { tokens } = addUp(whole.pieces);
    expect(whole.pieces.filter((piece) => piece.tokens.length === 1)).toHaveLength(whole.tokens);

    for (let count = 1; count <= whole.pieces.length; count++) {
      const written = addUp(whole.pieces.slice(0, count));
      const rest = await second.ask(request, { written });
      const joined = addUp([written, ...rest.pieces]);

      expect(withoutIds(joined.parts), `after ${count} pieces`).toEqual(withoutIds(whole.parts));
      expect([joined.tokens, rest.tokens, rest.stopReason]).toEqual([tokens, whole.tokens, whole.stopReason]);
    }
  });

  it('gives only the start of the answer at any token limit, so that no cut call looks whole', async (test) => {
    await need(test, patchedEngine());
    await first.load(await modelInTemplate(template, [{ cue: 'Go on.', thought: THOUGHT, says: calls }]), {
      contextSize: 4096,
    });
    const request = { prompt: question('Go on.'), reasoning: true, tools: TOOLS };
    const whole = await first.ask(request);
    const spelled = ({ parts }) => parts.map((part) => part.arguments ?? part.text).join('');

    for (let maxTokens = 1; maxTokens < whole.tokens; maxTokens++) {
      const cut = await first.ask({ ...request, maxTokens });
      expect(cut.stopReason).toBe('length');
      expect.soft(spelled(cut), `at ${maxTokens} tokens`).toBe(spelled(whole).slice(0, spelled(cut).length));
    }
  });
});
