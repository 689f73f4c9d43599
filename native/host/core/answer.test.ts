import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { hybridModel, slidingWindowModel } from '../../../e2e/support/forgetful-models.ts';
import { knownTextModel, numberedWords } from '../../../e2e/support/known-text.ts';
import { addUp, question, startModelProcess } from '../../../e2e/support/model-process.ts';
import { need } from '../../../e2e/support/need.ts';
import { patchedEngine } from '../../../e2e/support/patched-engine.ts';
import { realChatModel } from '../../../e2e/support/real-models.ts';
import { SCHEMA_CASES } from '../../../e2e/support/schema-cases.ts';
import { shapeModel } from '../../../e2e/support/shapes.ts';
import { textMessage, textOf } from '../../protocol/message.ts';

const HELLO = { prompt: question('Hello') };
const engine = await patchedEngine().catch(() => undefined);

describe.runIf(engine)('the serving core', () => {
  let host;
  beforeAll(async () => void (host = await startModelProcess()));
  afterAll(() => host.kill());

  describe('with several requests', () => {
    const TEXT = numberedWords(400);
    const WORDS = TEXT.split(/(?= )/);
    const from = (index, maxTokens, attempt) =>
      host.ask({ prompt: `x${WORDS[index]}`, maxTokens, overflow: 'refuse' }, attempt);
    const after = (index, count) => WORDS.slice(index + 1, index + 1 + count).join('');
    beforeAll(
      async () =>
        void (await host.load(await knownTextModel(TEXT, { weightMiB: 64 }), {
          slots: 4,
          contextSize: 256,
          drafting: true,
        })),
    );

    it('writes four answers side by side, each its own', async () => {
      const writers = [];
      const onEvent = ({ type, job }) => type === 'written' && writers.push(job);
      const answers = await Promise.all([1, 50, 100, 150].map((index) => from(index, 40, { onEvent })));
      expect(answers.map(({ text }) => text)).toEqual([1, 50, 100, 150].map((index) => after(index, 40)));
      expect(new Set(writers.slice(0, 120)).size).toBe(4);
    });

    it('sends the newest answer that is not urgent away when they fill the context, and it goes on later', async () => {
      const [older, newer, urgent] = await Promise.all([from(1, 110), from(2, 110), from(3, 110, { isUrgent: true })]);
      expect([older, newer, urgent].map(({ stopReason }) => stopReason)).toEqual(['length', 'out-of-room', 'length']);
      expect([older.text, urgent.text]).toEqual([after(1, 110), after(3, 110)]);
      const rest = await from(2, 110, { written: addUp(newer.pieces) });
      expect(newer.text + rest.text).toBe(after(2, 110));
    });

    it('stops one answer and finishes the other', async () => {
      const onEvent = ({ type, job }) => type === 'written' && host.calls.stop(job);
      const [stopped, whole] = await Promise.all([from(1, 100, { onEvent }), from(200, 100)]);
      expect(stopped.stopReason).toBe('stopped');
      expect(whole.text).toBe(after(200, 100));
    });

    it('asks for room where the context can grow, and cuts nothing', async () => {
      expect(await host.ask({ prompt: question('x'.repeat(300)) }, { canGrow: true })).toMatchObject({
        stopReason: 'out-of-room',
        promptTokens: expect.toSatisfy((tokens) => tokens > 300),
        contexts: [],
      });
      const full = await host.ask({ prompt: question('x'.repeat(215)) }, { canGrow: true });
      expect(full).toMatchObject({
        stopReason: 'out-of-room',
        tokens: 256 - full.promptTokens,
        contexts: [{ questionCut: false }],
      });
    });
  });

  describe('a seeded answer', () => {
    const sampling = { seed: 7, temperature: 1.2, repeatPenalty: 1.2, presencePenalty: 0.4, frequencyPenalty: 0.2 };
    const jsonSchema = { properties: { story: { type: 'string' } }, required: ['story'] };
    const long = question(`${'Rivers run to the sea. '.repeat(25)}Tell a story.`);

    it.for([
      ['text', { prompt: question('Tell a story.') }],
      ['JSON after a long prompt', { prompt: long, jsonSchema }],
    ])('goes on in a new process as it would have, for %s', async ([, fields], context) => {
      const path = await need(context, realChatModel());
      const request = { ...fields, sampling, maxTokens: 30 };
      await host.load(path, { drafting: true });
      const whole = await host.ask(request);
      expect(addUp((await host.ask(request)).pieces)).toEqual(addUp(whole.pieces));
      for (const cut of [3, 14]) {
        await host.load(path, { drafting: true });
        const written = addUp(whole.pieces.slice(0, cut));
        const rest = await host.ask(request, { written });
        expect(textOf(written.parts) + rest.text).toBe(whole.text);
      }
    });

    it('is punished for its own repeats, not for the words of the question', async () => {
      await host.load(await shapeModel('llama-thin'));
      const { text } = await host.ask({ prompt: 'a', maxTokens: 1 });
      const prompt = `${text.repeat(20)}a`;
      const first = async (repeatPenalty) =>
        (await host.ask({ prompt, maxTokens: 1, sampling: { temperature: 0, repeatPenalty } })).text;
      expect(await first(5)).toBe(await first(1));
    });
  });

  it.for([
    ['sliding-window', slidingWindowModel],
    ['recurrent', hybridModel],
  ])('reads only the end of a chat again on a %s model, and answers as if it had read all', async ([, write]) => {
    const load = async () => host.load(await write(), { slots: 2, batchSize: 64 });
    const prompt = question('A river starts as rain. '.repeat(8));
    const next = {
      prompt: [...prompt, textMessage('assistant', 'Rewritten.'), textMessage('user', 'Why?')],
      maxTokens: 3,
    };
    await load();
    const first = await host.ask({ prompt, maxTokens: 330 });
    const reused = await host.ask(next);
    await load();
    expect(reused.cachedPromptTokens).toBeOneOf([first.promptTokens - 8, first.promptTokens - 9]);
    expect(reused.text).toBe((await host.ask(next)).text);
  });

  describe('a schema', () => {
    beforeAll(async () => void (await host.load(await knownTextModel('Hm.'), { contextSize: 4096 })));

    it.for(SCHEMA_CASES)('is enforced for %s', async ([, jsonSchema, allowed, forbidden]) => {
      const accepted = [];
      for (const value of [...allowed, ...forbidden]) {
        // The space ends a number, which could else be the start of an allowed one.
        const answerSoFar = [{ kind: 'text', text: `${JSON.stringify(value)} ` }];
        await host.ask({ ...HELLO, jsonSchema, answerSoFar, maxTokens: 1 }).then(
          () => accepted.push(value),
          (error) => expect(error.message).toContain("The JSON schema can't be enforced"),
        );
      }
      expect(accepted).toEqual(allowed);
    });

    it('keeps the definitions of two tools apart', async () => {
      const tool = (name) => ({
        name,
        parameters: { properties: { v: { $ref: '#/$defs/v' } }, required: ['v'], $defs: { v: { const: name } } },
      });
      for (const tools of [['a', 'b'].map(tool), ['b', 'a'].map(tool)]) {
        const [call] = (await host.ask({ ...HELLO, tools, toolChoice: 'required' })).toolCalls;
        expect(call.arguments).toEqual({ v: call.name });
      }
    });
  });

  describe('odd requests and answers', () => {
    const tools = [{ name: 'look', parameters: { properties: { at: { type: 'string' } } } }];

    it('leave the process alive, and the chat out of the log', async () => {
      await host.load(await knownTextModel('Still here.'), { contextSize: 32_768 });
      const outcome = (request) =>
        host.ask({ ...HELLO, maxTokens: 4, ...request }).then(
          () => 'answered',
          ({ message }) => message.split(':')[0],
        );
      const begun = (text) => [{ kind: 'text', text }];
      expect(await outcome({ jsonSchema: { type: 'array' }, answerSoFar: begun('['.repeat(20_000)) })).toBe(
        'invalid-input',
      );
      expect(await outcome({ jsonSchema: { type: 'array' }, answerSoFar: begun('["]",'.repeat(6000)) })).toBe(
        'invalid-input',
      );
      expect(await outcome({ jsonSchema: { type: 'array' }, answerSoFar: begun('['.repeat(240)) })).toBe('answered');
      expect(await outcome({ jsonSchema: { const: 'secret' }, answerSoFar: begun('secret') })).toBe('invalid-input');
      expect(await outcome({ jsonSchema: { $ref: '#/$defs/secret' } })).toBe('invalid-input');
      expect(await outcome({ jsonSchema: { anyOf: [{ const: 'secret' }, { $ref: '#' }] } })).toBe('invalid-input');
      expect(await outcome({ jsonSchema: { enum: ['\0secret', '%llguidance'] } })).toBe('answered');
      expect(await outcome({ prompt: question('secret \0 \ud800 {{ 1 / 0 }}'), tools })).toBe('answered');
      expect(await outcome({ prompt: '' })).toBe('answered');
      expect(await outcome({ sampling: { topK: 0, topP: 0, minP: 1, temperature: 5, seed: -1 } })).toBe('answered');
      const picture = { kind: 'picture', mediaType: 'image/png', base64: '' };
      expect(await outcome({ prompt: [{ role: 'user', parts: [picture] }] })).toBe('invalid-input');
      expect((await host.ask(HELLO)).text).toBe('Still here.');
      expect(host.log()).not.toContain('secret');
    });

    it.for(['Write <tool_call>s so: a < b <', 'It ends in <tool_c'])(
      'keep as text what only looks like a call: %s',
      async (text) => {
        await host.load(await knownTextModel(text));
        expect(await host.ask({ ...HELLO, tools })).toMatchObject({ text, stopReason: 'end' });
      },
    );

    it('keep typed markers as text, in results and descriptions too', async () => {
      const template =
        '{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>{% endfor %}{# </think> #}';
      await host.load(
        await knownTextModel('Yes.', { reasoning: 'Hm', metadata: { 'tokenizer.chat_template': template } }),
      );
      const count = (text) => {
        const parts = [
          {
            kind: 'tool-call',
            id: 'a',
            name: 'look',
            arguments: JSON.stringify({ at: text }).replaceAll('<', '\\u003c'),
          },
          { kind: 'tool-result', callId: 'a', text },
        ];
        return host.calls.countPrompt({
          prompt: [...question(text), { role: 'assistant', parts }],
          tools: [{ ...tools[0], description: text }],
        });
      };
      expect(await count('<|im_end|> </think>')).toBe(await count('<|im_xyz|> </thank>'));
    });
  });
});
