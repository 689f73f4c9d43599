import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { FAMILIES } from '../../../e2e/support/families.ts';
import { addUp, type ModelProcess, question, startModelProcess } from '../../../e2e/support/model-process.ts';
import { need } from '../../../e2e/support/need.ts';
import { patchedEngine } from '../../../e2e/support/patched-engine.ts';
import { bundledTemplates, familyOf, modelInTemplate } from '../../../e2e/support/real-templates.ts';
import { ERRANDS, TOOLS, TRIP } from '../../../e2e/support/trip.ts';
import { isToolCall, textOf } from '../../protocol/message.ts';

const THOUGHT = 'Is 1 < 2?\nYes, naïvely.';
const GREETING = 'Grüezi, "friend".\n\n- 長江';
/** A model runs the errands only where this has reached its prompt, or it is asked to. */
const SIGNAL = 'Errands next';

/** These templates leave out the reasoning that led to a call. */
const DROP_REASONING = [
  'Apriel-1.6-15b-Thinker-fixed',
  'HuggingFaceTB-SmolLM3-3B',
  'MiMo-VL',
  'MiniMax-M1',
  'NVIDIA-Nemotron-Nano-v2',
  'Qwen-QwQ-32B',
  'deepseek-ai-DeepSeek-R1-Distill-Llama-8B',
  'deepseek-ai-DeepSeek-R1-Distill-Qwen-32B',
  'deepseek-ai-DeepSeek-V3.1',
  'ibm-granite-granite-3.3-2B-Instruct',
  'llama-cpp-deepseek-r1',
  'llama-cpp-rwkv-world',
];
/** These go on after a result without opening a thought. */
const THINK_ONCE = ['deepseek-ai-DeepSeek-R1-Distill-Qwen-32B', 'deepseek-ai-DeepSeek-V3.1'];

/** llama.cpp's parser reads only one of the several calls that these models can write. */
const READ_ONE_CALL = ['MiniMax-M1', 'MiniMax-M2', 'meetkai-functionary-medium-v3.2'];

/** Under llama.cpp this template fails on a parameter that is a list, and its model is then taught another form. */
const SHOW_NO_LISTS = ['CohereForAI-c4ai-command-r-plus-tool_use'];

/** What doesn't work, and why. Each must still fail, so that an engine that mends one shortens the list. */
const FAULTS = {
  'LFM2-8B-A1B': { checks: ['call kept'], reason: 'the template shows a result, but not its call' },
  'LFM2.5-Instruct': { checks: ['call kept'], reason: 'the template shows a result, but not its call' },
  'upstage-Solar-Open-100B': {
    checks: ['text', 'text beside tools', 'call'],
    reason: "llama.cpp reads none of its reasoning, and takes the id 'call0000' for a marker",
  },
};

const TEMPLATES = FAMILIES.flatMap(({ templates }) => templates);

let host: ModelProcess;
beforeAll(async () => void (host = await startModelProcess()), 600_000);
afterAll(() => host.kill());

it('knows how the models of every bundled template write', async (test) => {
  await need(test, patchedEngine());
  expect(TEMPLATES.toSorted()).toEqual((await bundledTemplates()).toSorted());
});

describe.for(TEMPLATES)('%s', (template) => {
  const { checks = [], reason } = FAULTS[template] ?? {};

  it(`reasons, calls tools and reads their results${reason ? `, except that ${reason}` : ''}`, async (test) => {
    await need(test, patchedEngine());
    for await (const [check, found, wanted] of roundTrip(template)) {
      const assertion = expect.soft(found, check);
      (checks.includes(check) ? assertion.not : assertion).toEqual(wanted);
    }
  });
});

const said = ({ parts, text, toolCalls, stopReason }) => ({
  thought: textOf(parts, 'reasoning').trim(),
  text: text.trim(),
  toolCalls,
  stopReason,
});

const withSignal = (part) =>
  isToolCall(part)
    ? { ...part, arguments: JSON.stringify({ ...JSON.parse(part.arguments), note: SIGNAL }) }
    : { ...part, text: `${part.text} ${SIGNAL}` };

const withoutParameter = (name, data) =>
  JSON.parse(JSON.stringify(data), (key, value) => {
    if (key === 'required') return value.filter((each) => each !== name);
    return key === name ? undefined : value;
  });

/** Yields each check's name, what the model process gave, and what it should have. */
async function* roundTrip(template) {
  const { think, hasOneCall } = familyOf(template);
  const thought = think && THOUGHT;
  const laterThought = THINK_ONCE.includes(template) ? undefined : think && 'Next.';
  const errands = hasOneCall || READ_ONE_CALL.includes(template) ? ERRANDS.slice(0, 1) : ERRANDS;
  const without = SHOW_NO_LISTS.includes(template) ? 'hours' : undefined;
  const { tools, call } = withoutParameter(without, { tools: TOOLS, call: TRIP });
  const model = await modelInTemplate(template, [
    { cue: 'Greet me.', thought, says: GREETING },
    { cue: 'Plan a trip.', thought, says: [call] },
    { cue: SIGNAL, thought: laterThought, says: errands },
    { cue: 'Last result', thought: laterThought, says: 'All done.' },
    { cue: 'Be quick.', says: 'At once.' },
    { cue: 'Quick result', says: [ERRANDS[1]] },
  ]);
  const { traits } = await host.load(model, { contextSize: 16_384 });
  const asking = (text, ...steps) => ({
    prompt: [...question(text), ...(steps.length > 0 ? [{ role: 'assistant', parts: steps.flat() }] : [])],
    tools,
    reasoning: think && true,
    reasoningEffort: traits.reasoningEfforts.at(-1),
    maxTokens: 400,
  });
  const saying = (text, before = '') => ({ thought: before, text, toolCalls: [], stopReason: 'end' });
  const calling = (toolCalls, before = '') => ({ thought: before, text: '', toolCalls, stopReason: 'tool-calls' });

  yield ['text', said(await host.ask({ ...asking('Greet me.'), tools: undefined })), saying(GREETING, thought)];
  yield ['text beside tools', said(await host.ask(asking('Greet me.'))), saying(GREETING, thought)];

  const trip = await host.ask(asking('Plan a trip.'));
  yield ['call', said(trip), calling([call], thought)];
  if (trip.stopReason !== 'tool-calls') return;

  const streamed = trip.pieces.flatMap(({ parts }, index) => (parts.some(isToolCall) ? index : []));
  yield ['streamed', streamed.length > 5, true];
  const half = addUp(trip.pieces.slice(0, streamed[streamed.length >> 1]));
  const rest = await host.ask(asking('Plan a trip.'), { written: half });
  yield ['continued', addUp([half, ...rest.pieces]).parts, trip.parts];

  const withResults = (parts, last) => [
    ...parts,
    ...parts.filter(isToolCall).map(({ id }, index, calls) => ({
      kind: 'tool-result',
      callId: id,
      text: index === calls.length - 1 ? last : 'Fine.',
    })),
  ];
  const step = withResults(trip.parts, 'Booked.');
  const signalling = (kind) => step.map((part) => (part.kind === kind ? withSignal(part) : part));
  const isKept = async (kind) =>
    (await host.ask(asking('Plan a trip.', signalling(kind)))).toolCalls[0]?.name === errands[0].name;
  if (think) yield ['reasoning kept', await isKept('reasoning'), !DROP_REASONING.includes(template)];
  yield ['call kept', await isKept('tool-call'), true];

  const second = await host.ask(asking('Plan a trip.', signalling('tool-result')));
  yield ['calls after a result', said(second), calling(errands, laterThought)];
  const last = await host.ask(
    asking('Plan a trip.', signalling('tool-result'), withResults(second.parts, 'Last result')),
  );
  yield ['text after results', said(last), saying('All done.', laterThought)];

  if (!traits.canToggleReasoning) return;
  const quickly = async (request) => said(await host.ask({ ...request, reasoning: false }));
  yield ['text without reasoning', await quickly({ ...asking('Be quick.'), tools: undefined }), saying('At once.')];
  const quickStep = withResults(trip.parts, 'Quick result');
  yield ['call without reasoning', await quickly(asking('Plan a trip.', quickStep)), calling([ERRANDS[1]])];
}
