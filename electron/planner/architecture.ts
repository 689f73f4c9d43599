import type { GgufHeader, GgufValue } from '../models/gguf/header.ts';
import type { BlockCosts } from './model-costs.ts';

/** A header's settings for its own architecture. One that is absent or no sensible number reads as 0. */
export interface Architecture {
  name: string;
  value(key: string): GgufValue | undefined;
  /** Of that block where the setting is a list, and the list's largest without a block. */
  number(key: string, block?: number): number;
}

export function readArchitecture({ metadata }: GgufHeader): Architecture {
  const name = String(metadata['general.architecture']);
  const value = (key: string): GgufValue | undefined => metadata[`${name}.${key}`];
  const sensible = (found: unknown): number => (Number.isSafeInteger(found) ? Math.max(Number(found), 0) : 0);
  return {
    name,
    value,
    number(key, block) {
      const found = value(key);
      if (!Array.isArray(found)) return sensible(found);
      if (block !== undefined) return sensible(found[block]);
      return found.reduce<number>((largest, each) => Math.max(largest, sensible(each)), 0);
    },
  };
}

/** Every nth block attends to the whole context. The engine knows these; their files don't say. */
const FULL_ATTENTION_PERIODS = new Map([
  ['gemma2', 2],
  ['gemma3', 6],
  ['gemma3n', 5],
  ['gpt-oss', 2],
  ['cohere2', 4],
  ['exaone4', 4],
  ['olmo2', 4],
]);

function slides(architecture: Architecture, block: number): boolean {
  if (architecture.number('attention.sliding_window') === 0) return false;
  const pattern = architecture.value('attention.sliding_window_pattern');
  if (Array.isArray(pattern)) return Boolean(pattern[block]);
  const period = typeof pattern === 'number' ? pattern : (FULL_ATTENTION_PERIODS.get(architecture.name) ?? 1);
  return (block + 1) % period !== 0;
}

function headSizes(architecture: Architecture, block: number): [key: number, value: number] {
  const { number } = architecture;
  const usual = number('embedding_length') / (number('attention.head_count', block) || Infinity);
  const size = (key: string): number => (slides(architecture, block) && number(`${key}_swa`)) || number(key) || usual;
  return [size('attention.key_length'), size('attention.value_length')];
}

function cacheValuesPerToken(architecture: Architecture, block: number): number {
  const hasOwnCount = architecture.value('attention.head_count_kv') !== undefined;
  const heads = architecture.number(hasOwnCount ? 'attention.head_count_kv' : 'attention.head_count', block);
  const [key, value] = headSizes(architecture, block);
  // Latent attention reads its values out of the keys.
  const isLatent = architecture.number('attention.key_length_mla') > 0;
  return heads * (isLatent ? key : key + value);
}

function cacheOwner(architecture: Architecture, block: number): number | undefined {
  const owners = architecture.number('block_count') - architecture.number('attention.shared_kv_layers');
  if (block < owners || owners < 2) return undefined;
  return owners - (slides(architecture, block) ? 2 : 1);
}

function recurrentStateValues({ number }: Architecture): number {
  const hidden = number('embedding_length');
  const [inner, state] = [number('ssm.inner_size'), number('ssm.state_size')];
  const convolution = Math.max(number('ssm.conv_kernel') - 1, 0) * (inner + 2 * number('ssm.group_count') * state);
  const deltaAttention = number('attention.head_count') * number('kda.head_dim') ** 2;
  return (
    convolution + inner * state + deltaAttention + hidden * (number('wkv.head_size') + number('shortconv.l_cache'))
  );
}

type BlockMemory = Pick<BlockCosts, 'cacheValuesPerToken' | 'windowTokens' | 'cacheOwner' | 'stateBytes'>;

/** What a block remembers of earlier tokens. Hybrid models mix kinds, which their tensors' names tell apart. */
export function blockMemory(architecture: Architecture, block: number, tensorNames: string[]): BlockMemory {
  const has = (pattern: RegExp): boolean => tensorNames.some((name) => pattern.test(name));
  const state = has(/^(ssm_|time_mix_|shortconv)/) && { stateBytes: 4 * recurrentStateValues(architecture) };
  if (!has(/^attn_output/) || architecture.value('attention.causal') === false) {
    return { cacheValuesPerToken: 0, ...state };
  }
  const owner = cacheOwner(architecture, block);
  return {
    cacheValuesPerToken: cacheValuesPerToken(architecture, block),
    ...(slides(architecture, block) && { windowTokens: architecture.number('attention.sliding_window') }),
    ...(owner !== undefined && { cacheOwner: owner }),
    ...state,
  };
}

/** An 8-bit cache packs 32 numbers at a time, and needs flash attention, which Grok can't use. */
export function allowsQuantizedCache(architecture: Architecture, blocks: number[]): boolean {
  const sizes = blocks.flatMap((block) => headSizes(architecture, block));
  return architecture.name !== 'grok' && sizes.every((size) => size % 32 === 0);
}

/** The numbers per token that are alive together at a block's widest point. */
export function peakValues({ number }: Architecture): number {
  const hidden = number('embedding_length');
  const queries = number('attention.head_count') * number('attention.key_length') || hidden;
  const expertWidth = number('expert_feed_forward_length') || number('feed_forward_length');
  const experts = number('expert_used_count') * Math.max(3 * expertWidth, 2 * hidden);
  return 3 * hidden + Math.max(3 * number('feed_forward_length'), experts, 3 * queries, 8 * number('ssm.inner_size'));
}
