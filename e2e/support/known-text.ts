// A real GGUF that answers every prompt with one text, and goes on from the end of any streamed piece of it.
// Its layers are zeros, so the last token alone picks the next.
import { llama } from './architectures.ts';
import { cachedGguf, type Gguf, type Metadata, withMetadata } from './gguf.ts';
import { splitIntoPieces } from './known-text-pieces.ts';
import { BASE_TOKENS, CHATML_TEMPLATE, chatTokenizer, END_TOKEN, TOKEN_TYPE } from './vocabulary.ts';

export interface KnownTextOptions {
  /** The file's name without `.gguf`, and the model's. */
  name?: string;
  /** Zero weights that only slow it down: 512 gives about 20 tokens a second on one thread. */
  weightMiB?: number;
  /** Thought before the text, which the engine reports as reasoning. */
  reasoning?: string;
  /** Adds to or replaces its own, such as `llama.context_length` (32768). */
  metadata?: Metadata;
}

const LAYERS = 4;
const WIDTH = 256;
/** Two one-hot digits of this base, and a constant, fill an embedding. */
const BASE = 127;
const WEIGHT = 8;

/** The path of the cached file. A token of the answer is about a word, but a repeated passage becomes one token. */
export function knownTextModel(text: string, options: KnownTextOptions = {}): Promise<string> {
  return cachedGguf(options.name ?? 'known-text', knownTextGguf(text, options));
}

export function knownTextGguf(text: string, options: KnownTextOptions = {}): Gguf {
  const { name = 'known-text', weightMiB = 0, reasoning } = options;
  const pieces = splitIntoPieces(reasoning === undefined ? text : `<think>${reasoning}</think>${text}`);
  if (pieces.length >= BASE ** 2) throw new Error(`A known text has fewer than ${BASE ** 2} words.`);

  const tokens = [...BASE_TOKENS, ...pieces.map((piece) => ({ text: piece, type: TOKEN_TYPE.userDefined }))];
  const feedForward = 64 * Math.max(1, Math.round((weightMiB * 2 ** 20) / (LAYERS * 3 * WIDTH * 4 * 64)));
  const layout = llama({
    layers: LAYERS,
    width: WIDTH,
    feedForward,
    heads: 4,
    kvHeads: 1,
    headSize: 64,
    vocabulary: tokens.length,
    context: 32_768,
  });
  const weights: Record<string, () => Float32Array[]> = {
    'token_embd.weight': () => [embeddings(tokens.length)],
    'output.weight': () => [outputs(tokens.length)],
    'output_norm.weight': () => [new Float32Array(WIDTH).fill(1)],
  };
  const model: Gguf = {
    metadata: {
      ...layout.metadata,
      'general.name': name,
      'general.file_type': 0,
      ...chatTokenizer(tokens),
      'tokenizer.ggml.add_space_prefix': false,
      // The engine's ChatML wrapper knows no thoughts. A template unlike it gets the Jinja wrapper, which does.
      ...(reasoning !== undefined && {
        'tokenizer.chat_template': `<|im_start|>system\nReason, then answer.<|im_end|>\n${CHATML_TEMPLATE}`,
      }),
    },
    tensors: layout.tensors.map((tensor) => ({ ...tensor, type: 'f32', data: weights[tensor.name] })),
  };
  return withMetadata(model, options.metadata);
}

/** A token's embedding says how many pieces have been said once it is: none, for a token that is no piece. */
function embeddings(tokenCount: number): Float32Array {
  const rows = new Float32Array(tokenCount * WIDTH);
  for (let token = 0; token < tokenCount; token++) {
    const said = Math.max(0, token + 1 - BASE_TOKENS.length);
    for (const column of [0, ...digitColumns(said)]) rows[token * WIDTH + column] = 1;
  }
  return rows;
}

/** The constant counts against every token and each matching digit for it, so only the next one scores above zero. */
function outputs(tokenCount: number): Float32Array {
  const rows = new Float32Array(tokenCount * WIDTH);
  for (let token = 0; token < tokenCount; token++) rows[token * WIDTH] = -WEIGHT;
  for (let next = BASE_TOKENS.length; next <= tokenCount; next++) {
    const token = next < tokenCount ? next : END_TOKEN;
    for (const column of digitColumns(next - BASE_TOKENS.length)) rows[token * WIDTH + column] = WEIGHT;
  }
  return rows;
}

function digitColumns(count: number): number[] {
  return [1 + (count % BASE), 1 + BASE + Math.floor(count / BASE)];
}

/** A text of that many tokens, all different: "w0001 w0002 …". */
export function numberedWords(count: number, prefix = 'w'): string {
  return Array.from({ length: count }, (_, index) => prefix + String(index + 1).padStart(4, '0')).join(' ');
}
