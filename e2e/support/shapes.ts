// Models with a published model's tensor shapes and random weights: they take its memory and time, and say nonsense.
// As a program: node e2e/support/shapes.ts SHAPE [OUT.gguf]
import { createCipheriv } from 'node:crypto';
import { gemma4, graniteHybrid, type Layout, llama, qwen3Moe } from './architectures.ts';
import { cachedGguf, type Gguf, type Metadata, type Tensor, withMetadata, writeGguf } from './gguf.ts';
import { BASE_TOKENS, chatTokenizer, END_TOKEN, TOKEN_TYPE } from './vocabulary.ts';

const THIN = { width: 256, feedForward: 256, heads: 4, kvHeads: 2, headSize: 64, vocabulary: 512, context: 4096 };
const LLAMA_3 = { heads: 32, kvHeads: 8, vocabulary: 128_256, context: 131_072 };

const SHAPES = {
  'gemma4-e4b': gemma4({
    layers: 42,
    width: 2560,
    feedForward: 10_240,
    heads: 8,
    kvHeads: 2,
    headSize: 512,
    vocabulary: 262_144,
    context: 131_072,
  }),
  'gemma4-e4b-thin': gemma4({ ...THIN, layers: 42, heads: 2, kvHeads: 1, headSize: 256, context: 8192 }),
  'granite-hybrid-thin': graniteHybrid({ ...THIN, layers: 40, width: 768, heads: 12, kvHeads: 4, context: 8192 }),
  'llama-1b': llama({ ...LLAMA_3, layers: 16, width: 2048, feedForward: 8192, headSize: 64 }),
  'llama-8b': llama({ ...LLAMA_3, layers: 32, width: 4096, feedForward: 14_336, headSize: 128 }),
  'llama-thin': llama({ ...THIN, layers: 4 }),
  'qwen3-30b-a3b': qwen3Moe(
    {
      layers: 48,
      width: 2048,
      feedForward: 768,
      heads: 32,
      kvHeads: 4,
      headSize: 128,
      vocabulary: 151_936,
      context: 40_960,
    },
    { total: 128, used: 8 },
  ),
  'qwen3-moe-thin': qwen3Moe({ ...THIN, layers: 8 }, { total: 16, used: 2 }),
} satisfies Record<string, Layout>;

export type Shape = keyof typeof SHAPES;

const FILE_TYPE_Q4_K_S = 14;
const Q4_K_BLOCK_BYTES = 144;
/** A prime, so that no two rows of a tensor are the same. */
const POOL_BLOCKS = 100_003;
/** A token whose row is zeros is never the likeliest, so a greedy answer is words and runs to its limit. */
const ZERO_ROWS: Record<string, number> = { 'output.weight': BASE_TOKENS.length, 'token_embd.weight': END_TOKEN + 1 };

/** The path of the cached file. `metadata` adds to or replaces the shape's own. */
export function shapeModel(shape: Shape, metadata?: Metadata): Promise<string> {
  return cachedGguf(shape, withMetadata(shapeGguf(shape), metadata));
}

export function shapeGguf(shape: Shape): Gguf {
  const { metadata, tensors, vocabulary } = SHAPES[shape];
  const words = Array.from({ length: vocabulary - BASE_TOKENS.length }, (_, index) => ({
    text: `▁w${index.toString(36)}`,
    type: TOKEN_TYPE.normal,
  }));
  return {
    metadata: {
      ...metadata,
      'general.name': `${shape} (random weights)`,
      'general.file_type': FILE_TYPE_Q4_K_S,
      ...chatTokenizer([...BASE_TOKENS, ...words]),
    },
    tensors: tensors.map(randomTensor),
  };
}

function randomTensor({ name, dims }: Layout['tensors'][number], index: number): Tensor {
  if (dims.length === 1) return { name, dims, type: 'f32', data: (bytes) => [new Float32Array(bytes / 4).fill(1)] };
  // A recurrent state has to fade, or it overflows.
  if (name.endsWith('ssm_a'))
    return { name, dims, type: 'f32', data: (bytes) => [new Float32Array(bytes / 4).fill(-1)] };
  if (/ffn_gate_inp|ssm_conv1d|ssm_d$/.test(name)) {
    const weights = (bytes: number) => Float32Array.from(noise(bytes / 4, index), (byte) => (byte - 127.5) / 1280);
    return { name, dims, type: 'f32', data: (bytes) => [weights(bytes)] };
  }
  return {
    name,
    dims,
    type: 'q4_k',
    *data(bytes) {
      const zeros = Buffer.alloc(((ZERO_ROWS[name] ?? 0) * bytes) / (dims[1] ?? 1));
      yield zeros;
      yield* quantisedWeights(bytes - zeros.length, (index * 7919) % POOL_BLOCKS);
    },
  };
}

let pool: Buffer | undefined;

function* quantisedWeights(byteLength: number, firstBlock: number): Generator<Buffer> {
  pool ??= quantisedBlocks();
  let start = firstBlock * Q4_K_BLOCK_BYTES;
  for (let left = byteLength; left > 0; left -= pool.length - start, start = 0)
    yield pool.subarray(start, start + left);
}

/** Random four-bit weights under fixed scales, which keep them small and centred on zero. */
function quantisedBlocks(): Buffer {
  const scale = 2 ** -14;
  const scales = Buffer.concat([
    Buffer.from(Float16Array.of(scale, 7.5 * scale).buffer),
    Buffer.alloc(8, 32),
    Buffer.alloc(4),
  ]);
  const blocks = noise(POOL_BLOCKS * Q4_K_BLOCK_BYTES, 0);
  for (let at = 0; at < blocks.length; at += Q4_K_BLOCK_BYTES) scales.copy(blocks, at);
  return blocks;
}

/** A cipher's key stream is the quickest seeded generator that Node has. */
function noise(byteLength: number, seed: number): Buffer {
  return createCipheriv('aes-128-ctr', Buffer.alloc(16, `${seed},`), Buffer.alloc(16)).update(Buffer.alloc(byteLength));
}

const isShape = (name: string): name is Shape => Object.hasOwn(SHAPES, name);

if (import.meta.main) {
  const [shape = '', out] = process.argv.slice(2);
  if (isShape(shape)) {
    console.log(await (out ? writeGguf(out, shapeGguf(shape)) : shapeModel(shape)));
  } else {
    console.error(`Usage: shapes.ts ${Object.keys(SHAPES).join('|')} [OUT.gguf]`);
    process.exitCode = 2;
  }
}
