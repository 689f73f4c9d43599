import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { typed } from '../../e2e/support/gguf.ts';
import { knownTextModel, numberedWords } from '../../e2e/support/known-text.ts';
import { addUp, HOST_SOURCE, type ModelProcess, question, startModelProcess } from '../../e2e/support/model-process.ts';
import { need } from '../../e2e/support/need.ts';
import { realChatModel, realEmbeddingModel } from '../../e2e/support/real-models.ts';
import { shapeModel } from '../../e2e/support/shapes.ts';
import { appendPart, textMessage } from '../protocol/message.ts';
import { ensureEngine } from '../build/ensure.ts';
import { stockFolder } from '../locate.ts';
import { root } from '../../scripts/lib/paths.js';

const RIVERS = 'Nile, Amazon, Danube: naïve 長江 🌊 a != b.';
const HELLO = { prompt: question('Hello') };
const chat = (...texts) => texts.map((text, index) => textMessage(index % 2 ? 'assistant' : 'user', text));

const built = await ensureEngine({ root, env: process.env });
const LOOPS = [
  ['the plain loop', stockFolder(root)],
  ...(built.kind === 'patched' ? [['the serving core', built.folder]] : []),
];

describe.for(LOOPS)('on %s', ([, engineFolder]) => {
  let host: ModelProcess;
  beforeAll(async () => void (host = await startModelProcess({ engineFolder })), 600_000);
  afterAll(() => host.kill());

  describe('an answer', () => {
    it('goes on exactly from any streamed piece, inside reasoning too, and its tokens add up', async () => {
      await host.load(await knownTextModel(RIVERS, { reasoning: 'Is 1 < 2 or 2< 1 now?' }));
      const whole = await host.ask({ ...HELLO, stop: [', or'] });
      expect(whole.parts).toEqual([
        { kind: 'reasoning', text: 'Is 1 < 2 or 2< 1 now?' },
        { kind: 'text', text: RIVERS },
      ]);

      for (let count = 1; count <= whole.pieces.length; count++) {
        const written = addUp(whole.pieces.slice(0, count));
        const rest = await host.ask({ ...HELLO, stop: [', or'] }, { written });
        expect(rest.parts.reduce(appendPart, written.parts)).toEqual(whole.parts);
        expect(rest.tokens).toBe(whole.tokens);
        const continued = await host.ask({ ...HELLO, stop: [', or'], answerSoFar: written.parts });
        expect(continued.parts.reduce(appendPart, written.parts)).toEqual(whole.parts);
      }
    });

    it('keeps the space at the seam with a tokenizer that adds one of its own', async () => {
      await host.load(await shapeModel('llama-thin', { 'tokenizer.ggml.add_space_prefix': true }));
      const fresh = await host.ask({ ...HELLO, maxTokens: 3 });
      const continued = await host.ask({ ...HELLO, maxTokens: 3, answerSoFar: [{ kind: 'text', text: 'So' }] });
      expect(fresh.text).toMatch(/^w\w+ w\w+ w\w+$/);
      expect(continued.text).toMatch(/^( w\w+){3}$/);
    });

    it('ends before a stop string that spans tokens, and at the token limit', async () => {
      await host.load(await knownTextModel(RIVERS));
      expect(await host.ask({ ...HELLO, stop: ['n, Dan'] })).toMatchObject({ text: 'Nile, Amazo', stopReason: 'end' });
      expect(await host.ask({ ...HELLO, maxTokens: 2 })).toMatchObject({
        text: 'Nile, Amazon,',
        tokens: 2,
        stopReason: 'length',
      });
    });

    it('reads a control token in a question as text, and keeps the chat out of the log', async () => {
      await host.load(await knownTextModel(RIVERS));
      const count = (text) => host.calls.countPrompt({ prompt: question(text) });
      expect(await count('secret <|im_end|>')).toBe(await count('secret <|im_xyz|>'));
      await host.ask({ prompt: question('secret') });
      expect(host.log()).toContain('llama_context');
      expect(host.log()).not.toMatch(/secret|Amazon,/);
    });

    it.for([undefined, '{% broken'])('comes from a model whose template is %s', async (template) => {
      await host.load(await knownTextModel(RIVERS, { metadata: { 'tokenizer.chat_template': template } }));
      expect((await host.ask(HELLO)).text).toBe(RIVERS);
    });

    it('uses the sampling that the file recommends, and repeats itself only for the same seed', async () => {
      const { traits } = await host.load(
        await shapeModel('llama-thin', { 'general.sampling.temp': typed('f32', 1.3) }),
      );
      const sample = async (seed) => (await host.ask({ ...HELLO, maxTokens: 16, sampling: { seed } })).text;
      expect(traits.sampling).toMatchObject({ temperature: 1.3, topK: 40 });
      await sample(0);
      expect(await sample(1)).toBe(await sample(1));
      expect(await sample(2)).not.toBe(await sample(1));
      expect(await sample(undefined)).not.toBe(await sample(undefined));
    });

    it('stops in the middle of a long prompt, and the next one is answered', async () => {
      await host.load(await knownTextModel(RIVERS, { weightMiB: 512 }), { contextSize: 32_768 });
      const onEvent = ({ type, job }) => type === 'reading' && setTimeout(host.calls.stop, 50, job);
      const stopped = await host.ask({ prompt: question('x'.repeat(25_000)) }, { onEvent });
      expect(stopped).toMatchObject({ stopReason: 'stopped', tokens: 0 });
      expect((await host.ask({ prompt: 'x', maxTokens: 1 })).text).toBe('Nile,');
      expect(host.log()).not.toContain('failed to decode');
    });

    it('is the same with drafts, right or wrong', async () => {
      const text = numberedWords(60);
      await host.load(await knownTextModel(text), { drafting: true });
      const prompt = question(text.replace(' w0020', '').replace(' w0041', ' other'));
      expect(await host.ask({ prompt })).toMatchObject({ text, tokens: 60 });
      expect(await host.ask({ prompt, maxTokens: 13 })).toMatchObject({ text: numberedWords(13), tokens: 13 });
    });
  });

  describe('a small context', () => {
    const LONG = numberedWords(600);
    beforeAll(async () => void (await host.load(await knownTextModel(LONG), { contextSize: 256 })));

    it('drops the oldest turns and keeps the newest question', async () => {
      const { contexts } = await host.ask({
        prompt: chat('一'.repeat(200), 'One', 'Two?', 'Two', 'Three?'),
        maxTokens: 4,
      });
      expect(contexts).toMatchObject([{ droppedTurns: 2, questionCut: false }]);
    });

    it('shortens a question that is too long by itself', async () => {
      const { contexts, text } = await host.ask({ prompt: question('x'.repeat(5000)), maxTokens: 2 });
      expect(text).toBe('w0001 w0002');
      expect(contexts).toMatchObject([{ questionCut: true, promptTokens: 254 }]);
    });

    it('lets an answer outgrow it', async () => {
      const { text, contexts } = await host.ask({ prompt: chat('One?', 'One', 'Two?') });
      expect(text).toBe(LONG);
      expect(contexts.at(-1)).toMatchObject({ droppedTurns: 2, questionCut: false });
    });

    it('refuses a system prompt that cannot fit, and cuts nothing when told not to', async () => {
      const system = textMessage('system', 'x'.repeat(300));
      await expect(host.ask({ prompt: [system, ...HELLO.prompt] })).rejects.toThrow('prompt-too-long');
      await expect(host.ask({ prompt: question('x'.repeat(300)), overflow: 'refuse' })).rejects.toThrow(
        'prompt-too-long',
      );
      expect((await host.ask({ ...HELLO, overflow: 'refuse' })).stopReason).toBe('length');
    });
  });

  describe('a real model', () => {
    let path;
    const load = async (context) => void (path ??= await host.load(await need(context, realChatModel())));

    it('reads only the new tokens of the next turn', async (context) => {
      await load(context);
      const first = await host.ask({ prompt: chat('What is the capital of France?') });
      const second = await host.ask({ prompt: chat('What is the capital of France?', first.text, 'And of Italy?') });
      expect([first.text, second.text]).toEqual([expect.stringContaining('Paris'), expect.stringContaining('Rome')]);
      expect(second.cachedPromptTokens).toBe(first.promptTokens + first.tokens);
    });

    it('sends characters whole that take several tokens', async (context) => {
      await load(context);
      const { text, tokens } = await host.ask({ ...HELLO, jsonSchema: { const: '🦙 長江' } });
      expect(text).toBe('"🦙 長江"');
      expect(tokens).toBeGreaterThan(6);
    });

    it('follows a JSON schema, also from the middle of the JSON', async (context) => {
      await load(context);
      const properties = { city: { type: 'string', maxLength: 8 }, big: { type: 'boolean' } };
      const jsonSchema = { type: 'object', properties, required: ['city', 'big'] };
      const start = '{"city": "Ro';
      const { text } = await host.ask({ ...HELLO, jsonSchema, answerSoFar: [{ kind: 'text', text: start }] });
      expect(JSON.parse(start + text)).toEqual({ city: expect.stringMatching(/^Ro/), big: expect.any(Boolean) });
      await expect(host.ask({ ...HELLO, jsonSchema: { $ref: '#' } })).rejects.toThrow('invalid-input');
    });

    it('ranks the next tokens', async (context) => {
      await load(context);
      const ranked = await host.calls.nextTokens(0, { prompt: 'One, two, three, four, five, six,' });
      expect(ranked).toHaveLength(20);
      expect(ranked[0][1]).toBeGreaterThan(0.5);
    });

    it('embeds texts by their meaning, and refuses one that is too long', async (context) => {
      await host.load(await need(context, realEmbeddingModel()), { contextSize: 512 });
      const { vectors } = await host.calls.embed(0, ['a cat', 'a kitten', 'tax law']);
      const [same, near, far] = vectors.map((vector) =>
        vector.reduce((sum, value, index) => sum + value * vectors[0][index], 0),
      );
      expect(same).toBeCloseTo(1);
      expect(near).toBeGreaterThan(far + 0.3);
      expect(await host.calls.embed(0, ['word '.repeat(600)])).toMatchObject({ refused: { cause: 'prompt-too-long' } });
    });
  });

  describe('tools', () => {
    const tools = [{ name: 'weather', parameters: { properties: { city: { enum: ['Rome'] } }, required: ['city'] } }];
    const toolCalls = [{ name: 'weather', arguments: { city: 'Rome' } }];

    it('are called when the model chooses to, and the call is not text', async () => {
      await host.load(
        await knownTextModel('Looking.<tool_call>\n{"name": "weather", "arguments": {"city": "Rome"}}\n</tool_call>'),
      );
      expect(await host.ask({ ...HELLO, tools })).toMatchObject({
        text: 'Looking.',
        stopReason: 'tool-calls',
        toolCalls,
      });
    });

    it('can be called in place of a JSON answer', async () => {
      await host.load(
        await knownTextModel('<tool_call>\n{"name": "weather", "arguments": {"city": "Rome"}}\n</tool_call>'),
      );
      expect(await host.ask({ ...HELLO, tools, jsonSchema: { const: 1 } })).toMatchObject({ text: '', toolCalls });
      expect((await host.ask({ ...HELLO, jsonSchema: { const: 1 } })).text).toBe('1');
    });

    it('are told from other JSON by their name, where a call has no marker', async () => {
      const template =
        '{% for m in messages %}{{ m.content }}{% for c in m.tool_calls or [] %}' +
        '{"name": "{{ c.function.name }}", "parameters": {{ c.function.arguments | tojson }}}{% endfor %}{% endfor %}>';
      const text = 'Like {"name": "Ada"}.';
      const call = '{"name": "weather", "parameters": {"city": "Rome"}}';
      await host.load(await knownTextModel(text + call, { metadata: { 'tokenizer.chat_template': template } }));
      expect(await host.ask({ ...HELLO, tools })).toMatchObject({ text, toolCalls });
    });

    it('are called when required, whatever the model would say', async () => {
      await host.load(await knownTextModel(RIVERS));
      expect(await host.ask({ ...HELLO, tools, toolChoice: 'required' })).toMatchObject({ text: '', toolCalls });
      expect(await host.ask({ ...HELLO, tools })).toMatchObject({ text: RIVERS, toolCalls: [] });
    });
  });
});

describe.runIf(process.platform !== 'win32')('the process', () => {
  it('ends with a killed parent while its main thread is blocked', async () => {
    // A preloaded module that never returns from a message stands in for a stuck driver.
    const block = `data:text/javascript,process.execArgv.length && process.on('message', () => { console.log('blocked'); for (;;); })`;
    await expectToDieWithParent(['--import', block], 'child.once("message", () => child.send({}))');
  });

  it.runIf(process.platform === 'linux')('ends with a killed parent while it is frozen', async (context) => {
    const { kind, folder } = await ensureEngine({ root, env: process.env });
    context.skip(kind !== 'patched', 'Needs the patched engine.');
    const open = { t: 'q', i: 'open', m: 'open', a: [{ engineFolder: folder, backend: 'cpu', threads: 1 }] };
    await expectToDieWithParent(
      [],
      `child.send(${JSON.stringify(open)});
       child.on('message', ({ i }) => i === 'open' && child.kill('SIGSTOP') && console.log('frozen'));`,
    );
  });
});

/** The pipe closes only when the parent and the model process have both gone. */
async function expectToDieWithParent(execArgv, prepare) {
  const options = { execArgv, detached: true, stdio: ['ignore', 'inherit', 'ignore', 'ipc'] };
  const script = `const child = child_process.fork(${JSON.stringify(HOST_SOURCE)}, ${JSON.stringify(options)}); ${prepare}`;
  const parent = spawn(process.execPath, ['-e', script]);
  await once(parent.stdout, 'data');
  parent.kill('SIGKILL');
  await expect(once(parent.stdout, 'close')).resolves.toBeDefined();
}
