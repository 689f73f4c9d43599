// How the models behind llama.cpp's bundled chat templates write, from where the prompt ends.
import { type Call, elements, gemmaValue, json, MINIMAX_MARK, python, tagged } from './call-spellings.ts';

export interface Family {
  /** File names, without `.jinja`. */
  templates: string[];
  /** The marker that ends an answer, and the one that ends calls where that is another. */
  ends: [answer: string, calls?: string];
  /** Control tokens, besides those spelled `<|…|>`. */
  control?: string[];
  /** Tokens that are read even in plain text, besides the common tags for thoughts and calls. */
  userDefined?: string[];
  /** Absent where the models don't reason. */
  think?(thought: string): string;
  /** Absent where text stands bare. */
  say?(text: string): string;
  call(calls: Call[]): string;
  /** Whether the format has room for only one call in an answer. */
  hasOneCall?: boolean;
  /** The start of an answer that the prompt holds already where reasoning is off. */
  textOpening?: string;
}

type Spell = (call: Call, index: number) => string;
const each =
  (spell: Spell, { open = '', between = '', close = '' } = {}): Family['call'] =>
  (calls) =>
    open + calls.map(spell).join(between) + close;
const list = (spell: Spell, open: string, close = ''): Family['call'] =>
  each(spell, { open: `${open}[`, between: ', ', close: `]${close}` });
const around = (open: string, close: string) => (text: string) => open + text + close;

const think = around('<think>\n', '\n</think>\n\n');
/** For a prompt that has opened the thought. */
const thinkOn = around('', '\n</think>\n\n');
const thinkOnTightly = around('', '</think>');

const hermes = each((call) => `<tool_call>\n${json(call)}\n</tool_call>`, { between: '\n' });
const qwenXml: Spell = (call) =>
  `<tool_call>\n<function=${call.name}>\n${tagged(call, (key, text) => `<parameter=${key}>\n${text}\n</parameter>\n`)}</function>\n</tool_call>`;
const keysAndValues = (call: Call, gap: string, suffix = ''): string =>
  tagged(
    call,
    (key, text) =>
      `<arg_key${suffix}>${key}</arg_key${suffix}>${gap}<arg_value${suffix}>${text}</arg_value${suffix}>${gap}`,
  );
const glm = (gap: string): Family['call'] =>
  each((call) => `<tool_call>${call.name}${gap}${keysAndValues(call, gap)}</tool_call>`, { between: gap });
const invoke = (call: Call, space = '', typeOf: (value: unknown) => string = () => ''): string =>
  `<${space}invoke name="${call.name}">\n${tagged(call, (key, text, value) => `<${space}parameter name="${key}"${typeOf(value)}>${text}</${space}parameter>\n`)}</${space}invoke>\n`;
const dsml = (block: string): Family['call'] =>
  each((call) => invoke(call, '｜DSML｜', (value) => ` string="${typeof value === 'string'}"`), {
    open: `\n\n<｜DSML｜${block}>\n`,
    close: `</｜DSML｜${block}>`,
  });
const deepSeek = (spell: Spell, between = ''): Family['call'] =>
  each((call, index) => `<｜tool▁call▁begin｜>${spell(call, index)}<｜tool▁call▁end｜>`, {
    open: '<｜tool▁calls▁begin｜>',
    between,
    close: '<｜tool▁calls▁end｜>',
  });
const kimi = each(
  (call, index) =>
    `<|tool_call_begin|>functions.${call.name}:${index}<|tool_call_argument_begin|>${json(call.arguments)}<|tool_call_end|>`,
  { open: '<|tool_calls_section_begin|>', close: '<|tool_calls_section_end|>' },
);
const element = (tag: string, body: string, attributes = ''): string =>
  `<|open|>${tag}${attributes}<|sep|>${body}<|close|>${tag}<|sep|>`;
const schemaType = (value: unknown): string => (Array.isArray(value) ? 'array' : typeof value);
const cohere = each(
  (call, index) => `    ${json({ tool_call_id: String(index), tool_name: call.name, parameters: call.arguments })}`,
  { open: '<|START_ACTION|>[\n', between: ',\n', close: '\n]<|END_ACTION|>' },
);
const lfm = list(
  (call) =>
    `${call.name}(${Object.entries(call.arguments)
      .map(([key, value]) => `${key}=${python(value)}`)
      .join(', ')})`,
  '<|tool_call_start|>',
  '<|tool_call_end|>',
);
const mistral = each((call) => `[TOOL_CALLS]${call.name}[ARGS]${json(call.arguments)}`);

const CHATML: Pick<Family, 'ends'> = { ends: ['<|im_end|>'] };
const LLAMA: Pick<Family, 'ends'> = { ends: ['<|eot_id|>', '<|eom_id|>'] };
const COHERE: Pick<Family, 'ends'> = { ends: ['<|END_OF_TURN_TOKEN|>'] };
const DEEPSEEK: Pick<Family, 'ends' | 'userDefined'> = { ends: ['<｜end▁of▁sentence｜>'], userDefined: ['｜DSML｜'] };
const ARGUMENT_TAGS = ['<arg_key>', '</arg_key>', '<arg_value>', '</arg_value>'];
const GLM: Pick<Family, 'ends' | 'userDefined'> = { ends: ['<|user|>', '<|observation|>'], userDefined: ARGUMENT_TAGS };
const GIGACHAT: Pick<Family, 'ends' | 'control'> = {
  ends: ['</s>'],
  control: ['<|message_sep|>\n\n', '<|role_sep|>\n'],
};
const LAGUNA: Pick<Family, 'ends' | 'control'> = { ends: ['</assistant>'], control: ['<assistant>'] };
const MINIMAX: Pick<Family, 'ends' | 'control'> = { ends: ['[e~['], control: [']~b]', ']~!b['] };
const MISTRAL: Pick<Family, 'ends' | 'control'> = {
  ends: ['</s>'],
  control: ['INST', '/INST', 'TOOL_CALLS', 'ARGS', 'CALL_ID', 'THINK', '/THINK', 'TOOL_RESULTS', '/TOOL_RESULTS'].map(
    around('[', ']'),
  ),
};

export const FAMILIES: Family[] = [
  {
    templates: [
      'Qwen-Qwen2.5-7B-Instruct',
      'NousResearch-Hermes-2-Pro-Llama-3-8B-tool_use',
      'NousResearch-Hermes-3-Llama-3.1-8B-tool_use',
    ],
    ...CHATML,
    call: hermes,
  },
  { templates: ['Qwen-Qwen3-0.6B', 'MiMo-VL', 'HuggingFaceTB-SmolLM3-3B'], ...CHATML, think, call: hermes },
  { templates: ['Qwen-QwQ-32B', 'Bielik-11B-v3.0-Instruct'], ...CHATML, think: thinkOn, call: hermes },
  { templates: ['ibm-granite-granite-4.0', 'ibm-granite-granite-4.1'], ends: ['<|end_of_text|>'], call: hermes },
  { templates: ['Reka-Edge'], ends: ['<sep>'], think: thinkOn, call: hermes },
  { templates: ['Qwen3-Coder'], ...CHATML, call: each(qwenXml, { between: '\n' }) },
  {
    templates: ['Qwen3.5-4B', 'NVIDIA-Nemotron-3-Nano-30B-A3B-BF16'],
    ...CHATML,
    think: thinkOn,
    call: each(qwenXml, { between: '\n' }),
  },
  { templates: ['StepFun3.5-Flash'], ...CHATML, think: thinkOn, call: each(qwenXml) },
  {
    templates: ['google-gemma-4-31B-it', 'google-gemma-4-31B-it-interleaved'],
    ends: ['<turn|>', '<|tool_response>'],
    control: ['<|turn>', '<|tool>', '<tool|>'],
    userDefined: ['<|channel>', '<channel|>', '<|tool_call>', '<tool_call|>', '<tool_response|>', '<|"|>'],
    think: around('<|channel>thought\n', '<channel|>'),
    call: each((call) => `<|tool_call>call:${call.name}${gemmaValue(call.arguments)}<tool_call|>`),
  },
  {
    templates: ['openai-gpt-oss-120b'],
    ends: ['<|return|>', '<|call|>'],
    think: around('<|channel|>analysis<|message|>', '<|end|><|start|>assistant'),
    say: around('<|channel|>final<|message|>', ''),
    textOpening: '<|channel|>final<|message|>',
    call: each(
      (call) => `<|channel|>commentary to=functions.${call.name} <|constrain|>json<|message|>${json(call.arguments)}`,
    ),
    hasOneCall: true,
  },
  {
    templates: [
      'meta-llama-Llama-3.1-8B-Instruct',
      'meta-llama-Llama-3.2-3B-Instruct',
      'meta-llama-Llama-3.3-70B-Instruct',
    ],
    ...LLAMA,
    call: each((call) => json({ name: call.name, parameters: call.arguments })),
    hasOneCall: true,
  },
  {
    templates: ['meetkai-functionary-medium-v3.1'],
    ...LLAMA,
    call: each((call) => `<function=${call.name}>${json(call.arguments)}</function>`),
  },
  {
    templates: ['meetkai-functionary-medium-v3.2'],
    ...LLAMA,
    say: around('all\n', ''),
    call: each((call) => `${call.name}\n${json(call.arguments)}`, { between: '>>>' }),
  },
  { templates: ['fireworks-ai-llama-3-firefunction-v2'], ...LLAMA, call: list(json, ' functools') },
  { templates: ['unsloth-mistral-Devstral-Small-2507'], ...MISTRAL, call: mistral },
  {
    templates: ['mistralai-Ministral-3-14B-Reasoning-2512'],
    ...MISTRAL,
    think: around('[THINK]', '[/THINK]'),
    call: mistral,
  },
  {
    templates: ['Mistral-Small-3.2-24B-Instruct-2506'],
    ...MISTRAL,
    call: each((call, index) => `[TOOL_CALLS]${call.name}[CALL_ID]a1b2c3d4${index}[ARGS]${json(call.arguments)}`),
  },
  {
    templates: ['mistralai-Mistral-Nemo-Instruct-2407'],
    ...MISTRAL,
    call: list((call, index) => json({ ...call, id: `a1b2c3d4${index}` }), '[TOOL_CALLS]'),
  },
  {
    templates: ['deepseek-ai-DeepSeek-R1-Distill-Qwen-32B', 'llama-cpp-deepseek-r1'],
    ...DEEPSEEK,
    think: thinkOn,
    call: deepSeek((call) => `function<｜tool▁sep｜>${call.name}\n\`\`\`json\n${json(call.arguments)}\n\`\`\``, '\n'),
  },
  {
    templates: ['deepseek-ai-DeepSeek-V3.1'],
    ...DEEPSEEK,
    think: thinkOnTightly,
    call: deepSeek((call) => `${call.name}<｜tool▁sep｜>${json(call.arguments)}`),
  },
  { templates: ['deepseek-ai-DeepSeek-V3.2'], ...DEEPSEEK, think: thinkOnTightly, call: dsml('function_calls') },
  {
    templates: ['deepseek-ai-DeepSeek-V4', 'deepseek-ai-DeepSeek-V4-Flash-0731'],
    ...DEEPSEEK,
    think: thinkOnTightly,
    call: dsml('tool_calls'),
  },
  { templates: ['GLM-4.6'], ...GLM, think: around('\n<think>', '</think>\n'), call: glm('\n') },
  { templates: ['GLM-4.7-Flash'], ...GLM, think: thinkOnTightly, call: glm('') },
  { templates: ['poolside-Laguna-S-2.1'], ...LAGUNA, think: thinkOnTightly, call: glm('') },
  {
    templates: ['poolside-Laguna-XS-2.1', 'poolside-Laguna-XS.2'],
    ...LAGUNA,
    think: around('\n', '\n</think>\n'),
    call: glm('\n'),
  },
  {
    templates: ['tencent-Hy3'],
    ends: ['<｜hy_eos:opensource｜>'],
    userDefined: ['think', '/think', 'tool_calls', '/tool_calls', 'tool_call', '/tool_call', 'tool_sep'].map(
      around('<', ':opensource>'),
    ),
    think: around('', '</think:opensource>'),
    call: each(
      (call) =>
        `<tool_call:opensource>${call.name}<tool_sep:opensource>\n${keysAndValues(call, '\n', ':opensource')}</tool_call:opensource>\n`,
      { open: '<tool_calls:opensource>\n', close: '</tool_calls:opensource>' },
    ),
  },
  { templates: ['Kimi-K2-Instruct', 'moonshotai-Kimi-K2'], ...CHATML, call: kimi },
  { templates: ['Kimi-K2-Thinking'], ...CHATML, think: around('<think>', '</think>'), call: kimi },
  {
    templates: ['Kimi-K3'],
    ends: ['<|end_of_msg|>'],
    textOpening: '<|open|>response<|sep|>',
    think: around('', '<|close|>think<|sep|>'),
    say: (text) => `${element('response', text)}<|close|>message<|sep|>`,
    call: each(
      (call, index) =>
        element(
          'call',
          tagged(call, (key, text, value) => element('argument', text, ` key="${key}" type="${schemaType(value)}"`)),
          ` tool="${call.name}" index="${index + 1}"`,
        ),
      { open: `${element('response', '')}<|open|>tools<|sep|>`, close: '<|close|>tools<|sep|><|close|>message<|sep|>' },
    ),
  },
  {
    templates: ['MiniMax-M1'],
    ends: ['<end_of_sentence>'],
    control: ['<beginning_of_sentence>'],
    think,
    call: each(json, { open: '<tool_calls>\n', between: '\n', close: '\n</tool_calls>' }),
  },
  {
    templates: ['MiniMax-M2'],
    ...MINIMAX,
    userDefined: ['<minimax:tool_call>', '</minimax:tool_call>'],
    think: thinkOn,
    call: each((call) => invoke(call), { open: '<minimax:tool_call>\n', close: '</minimax:tool_call>' }),
  },
  {
    templates: ['MiniMax-M3'],
    ...MINIMAX,
    userDefined: [MINIMAX_MARK, '<mm:think>', '</mm:think>'],
    think: around('<mm:think>', '</mm:think>'),
    call: each(
      (call) => `${MINIMAX_MARK}<invoke name="${call.name}">${elements(call.arguments)}${MINIMAX_MARK}</invoke>\n`,
      {
        open: `${MINIMAX_MARK}<tool_call>\n`,
        close: `${MINIMAX_MARK}</tool_call>`,
      },
    ),
  },
  { templates: ['LFM2-8B-A1B', 'LFM2.5-Instruct'], ...CHATML, call: lfm },
  { templates: ['LFM2.5-8B-A1B'], ...CHATML, think: around('<think>', '</think>'), call: lfm },
  {
    templates: ['CohereForAI-c4ai-command-r7b-12-2024-tool_use'],
    ...COHERE,
    think: around('<|START_THINKING|>', '<|END_THINKING|>'),
    say: around('<|START_RESPONSE|>', '<|END_RESPONSE|>'),
    call: cohere,
  },
  {
    templates: ['Cohere2MoE'],
    ...COHERE,
    think: around('', '<|END_THINKING|>'),
    say: around('<|START_TEXT|>', '<|END_TEXT|>'),
    call: cohere,
  },
  {
    templates: ['CohereForAI-c4ai-command-r-plus-tool_use'],
    ...COHERE,
    call: list((call) => json({ tool_name: call.name, parameters: call.arguments }), 'Action:\n```json\n', '\n```'),
  },
  {
    templates: ['Apertus-8B-Instruct'],
    ends: ['<|assistant_end|>'],
    call: list((call) => json({ [call.name]: call.arguments }), '<|tools_prefix|>', '<|tools_suffix|>'),
  },
  { templates: ['unsloth-Apriel-1.5'], ends: ['<|end|>'], call: list(json, '<tool_calls>', '</tool_calls>') },
  {
    templates: ['Apriel-1.6-15b-Thinker-fixed'],
    ends: ['<|end|>'],
    think: around('', '\n[BEGIN FINAL RESPONSE]\n'),
    call: list(json, '<tool_calls>', '</tool_calls>'),
  },
  {
    templates: ['NVIDIA-Nemotron-Nano-v2'],
    ends: ['<SPECIAL_12>'],
    control: ['<SPECIAL_10>', '<SPECIAL_11>'],
    think: thinkOn,
    call: list(json, '<TOOLCALL>', '</TOOLCALL>'),
  },
  {
    templates: ['ByteDance-Seed-OSS'],
    ends: ['<seed:eos>'],
    control: ['<seed:bos>'],
    userDefined: ['<seed:think>', '</seed:think>', '<seed:tool_call>', '</seed:tool_call>'],
    think: around('<seed:think>', '</seed:think>\n'),
    call: each(
      (call) =>
        `<seed:tool_call>\n<function=${call.name}>\n${tagged(call, (key, text) => `<parameter=${key}>${text}</parameter>\n`)}</function>\n</seed:tool_call>`,
      { between: '\n' },
    ),
  },
  {
    templates: ['GigaChat3-10B-A1.8B'],
    ...GIGACHAT,
    call: each((call) => `<|message_sep|>\n\nfunction call<|role_sep|>\n${json(call)}`),
    hasOneCall: true,
  },
  {
    templates: ['GigaChat3.1-10B-A1.8B'],
    ...GIGACHAT,
    call: each((call) => `<|function_call|>${json(call)}`),
    hasOneCall: true,
  },
  {
    templates: ['openbmb-MiniCPM5-1B'],
    ...CHATML,
    think: thinkOn,
    call: each(
      (call) =>
        `<function name="${call.name}">${tagged(call, (key, text) => `<param name="${key}">${text.includes('\n') ? `<![CDATA[${text}]]>` : text}</param>`)}</function>`,
      { between: '\n' },
    ),
  },
  {
    templates: ['muse-glimmer'],
    ends: ['<|eot|>'],
    think: around(' to=self<|message|>', '<|eom|><|start|>assistant'),
    say: around(' to=user<|message|>', ''),
    call: each(
      (call) => ` to=${call.name}<|message|><atem:function_calls>\n${invoke(call, 'atem:')}</atem:function_calls>`,
      {
        between: '<|eom|><|start|>assistant',
      },
    ),
  },
  {
    templates: ['upstage-Solar-Open-100B'],
    ends: ['<|flush|>', '<|calls|>'],
    think: around('<|think|>', '<|end|><|begin|>assistant'),
    say: around('<|content|>', ''),
    call: each(
      (call, index) =>
        `<|tool_call:begin|>a1b2c3d4${index}<|tool_call:name|>${call.name}<|tool_call:args|>${json(call.arguments)}<|tool_call:end|>`,
      { open: '<|tool_calls|>' },
    ),
  },

  // These templates have no form for a call, so their models are taught the Hermes form.
  { templates: ['google-gemma-2-2b-it'], ends: ['<end_of_turn>'], control: ['<start_of_turn>'], call: hermes },
  { templates: ['microsoft-Phi-3.5-mini-instruct'], ends: ['<|end|>'], call: hermes },
  { templates: ['llama-cpp-rwkv-world'], ends: ['</s>'], think: thinkOnTightly, call: hermes },
  {
    templates: ['ibm-granite-granite-3.3-2B-Instruct'],
    ends: ['<|end_of_text|>'],
    think: around('<think>', '</think>'),
    call: hermes,
  },
  { templates: ['deepseek-ai-DeepSeek-R1-Distill-Llama-8B'], ...DEEPSEEK, think: thinkOn, call: hermes },
];
