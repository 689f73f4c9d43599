import { GIB, MIB } from '../contract/units.ts';
import type { GgufHeader, GgufTensor } from '../models/gguf/header.ts';
import { allowsQuantizedCache, type Architecture, blockMemory, peakValues, readArchitecture } from './architecture.ts';
import { STARTING_CONTEXT_SIZE } from './context.ts';
import { type BlockCosts, type ModelCosts, packBlocks } from './model-costs.ts';
import { clamp, range, sum } from './numbers.ts';

export { correctCosts } from './corrections.ts';
export { modelCostsSchema } from './model-costs.ts';

/** Goes up whenever the same header gives other costs, so that stored ones are made again. */
export const COSTS_VERSION = 2;

/** What `costsFromFileSize` allows for the starting context: a part of the file, within bounds. */
export const CONTEXT_ALLOWANCE = { fileRatio: 0.2, minBytes: 192 * MIB, maxBytes: 1.5 * GIB };

/** The engine refuses a model with more, so none of them is planned for. */
const MAX_BLOCKS = 512;
const BLOCK_PREFIX = /^blk\.(\d+)\./;
const DENSE = /^ffn_(up|gate|down)\.weight$/;
const EXPERTS = /^ffn_(up|gate|down|gate_up)_exps\.weight$/;
const LAZY_TABLE = /^per_layer_token_embd\./;
const TABLE = /^(token_embd|per_layer_token_embd|position_embd|token_types)\./;
/** Stored outside the blocks, but placed with the first. */
const WITH_FIRST_BLOCK = /^per_layer_(model_proj|proj_norm)\./;
/** The engine reads the text model only. */
const OTHER_SENSES = /^(v|a|mm)\./;

const bytesOf = (tensors: GgufTensor[]): number => sum(tensors.map((tensor) => tensor.bytes));
const named = (tensors: GgufTensor[], pattern: RegExp): GgufTensor[] =>
  tensors.filter(({ name }) => pattern.test(name));

function blockNumber({ name }: GgufTensor): number | 'outside' {
  if (WITH_FIRST_BLOCK.test(name)) return 0;
  const found = BLOCK_PREFIX.exec(name);
  return found ? Number(found[1]) : 'outside';
}

function blockCosts(architecture: Architecture, block: number, tensors: GgufTensor[]): BlockCosts {
  const own = tensors.map((tensor) => ({ ...tensor, name: tensor.name.replace(BLOCK_PREFIX, '') }));
  const [dense, experts] = [named(own, DENSE), named(own, EXPERTS)];
  const sizes = (group: GgufTensor[]): Record<string, number> =>
    Object.fromEntries(group.map(({ name, bytes }) => [name, bytes]));
  const names = own.map(({ name }) => name);
  return {
    fixedBytes: bytesOf(own) - bytesOf(dense) - bytesOf(experts),
    denseBytes: sizes(dense),
    expertBytes: sizes(experts),
    ...blockMemory(architecture, block, names),
  };
}

/** A first figure for each cost. `correctCosts` then brings them in line with the engine's own. */
export function costsFromHeader(header: GgufHeader): ModelCosts {
  const architecture = readArchitecture(header);
  const { number, value } = architecture;
  const tensors = header.tensors.filter(({ name }) => !OTHER_SENSES.test(name));
  const groups = Map.groupBy(tensors, blockNumber);
  const outside = groups.get('outside') ?? [];
  const blocks = range(number('block_count') > MAX_BLOCKS ? 0 : number('block_count'));
  // The last blocks of some models predict further tokens, and are not loaded.
  const loadedBlocks = blocks.length - number('nextn_predict_layers');
  const tensorsOf = (block: number): GgufTensor[] => (block < loadedBlocks && groups.get(block)) || [];

  const isEmbedding = value('attention.causal') === false || number('pooling_type') > 0;
  const tokenTable = outside.find(({ name }) => name === 'token_embd.weight');
  const isTied = value('attention.causal') !== false && !outside.some(({ name }) => name === 'output.weight');
  const tiedBytes = isTied ? (tokenTable?.bytes ?? 0) : 0;
  const embeddingBytes = bytesOf(named(outside, TABLE));
  return {
    totalLayers: blocks.length + 1,
    trainedContextSize: number('context_length') || STARTING_CONTEXT_SIZE,
    estimated: false,
    isEmbedding,
    ...packBlocks(blocks.map((block) => blockCosts(architecture, block, tensorsOf(block)))),
    embeddingBytes,
    // Gemma 3n has the same table, but the engine always reads it whole.
    lazyBytes: architecture.name === 'gemma3n' ? 0 : bytesOf(named(outside, LAZY_TABLE)),
    outputBytes: bytesOf(outside) - embeddingBytes + tiedBytes,
    tiedBytes,
    largestBlockTensorBytes: blocks.flatMap(tensorsOf).reduce((largest, { bytes }) => Math.max(largest, bytes), 0),
    expertUseRatio: Math.min(number('expert_used_count') / number('expert_count') || 1, 1),
    vocabularySize: tokenTable?.dims[1] ?? 0,
    attentionHeads: number('attention.head_count'),
    largestHeadSize: number('attention.key_length'),
    hiddenValues: number('embedding_length'),
    peakValues: peakValues(architecture),
    perLayerInputValues: number('embedding_length_per_layer_input'),
    allowsQuantizedCache: allowsQuantizedCache(architecture, blocks),
  };
}

/**
 * For a model whose header isn't at hand: one of that size, in the proportions of Llama 3 8B.
 * `activeRatio` is the part of a mixture of experts that one token reads.
 */
export function costsFromFileSize(bytes: number, activeRatio = 1): ModelCosts {
  const blockCount = 32;
  const tableBytes = Math.round((bytes * activeRatio) / 16);
  const blockBytes = (bytes - 2 * tableBytes) / blockCount;
  const feedForwardBytes = Math.round(blockBytes * (1 - 0.2 * activeRatio));
  const tensorBytes = Math.ceil(feedForwardBytes / 3);
  const tensors = (suffix: string): Record<string, number> =>
    Object.fromEntries(['gate', 'up', 'down'].map((name) => [`ffn_${name}${suffix}.weight`, tensorBytes]));
  const cacheBytes = clamp(bytes * CONTEXT_ALLOWANCE.fileRatio, CONTEXT_ALLOWANCE.minBytes, CONTEXT_ALLOWANCE.maxBytes);
  const hiddenValues = Math.round(4096 * Math.cbrt((bytes * activeRatio) / (4.5 * GIB)));
  const block: BlockCosts = {
    fixedBytes: Math.ceil(blockBytes - feedForwardBytes),
    denseBytes: activeRatio < 1 ? {} : tensors(''),
    expertBytes: activeRatio < 1 ? tensors('_exps') : {},
    cacheValuesPerToken: Math.round(cacheBytes / 2 / STARTING_CONTEXT_SIZE / blockCount),
  };
  return {
    totalLayers: blockCount + 1,
    trainedContextSize: STARTING_CONTEXT_SIZE,
    estimated: true,
    isEmbedding: false,
    ...packBlocks(range(blockCount).map(() => block)),
    embeddingBytes: tableBytes,
    lazyBytes: 0,
    outputBytes: tableBytes,
    tiedBytes: 0,
    largestBlockTensorBytes: tensorBytes,
    expertUseRatio: activeRatio,
    vocabularySize: 128_000,
    attentionHeads: 32,
    largestHeadSize: 128,
    hiddenValues,
    peakValues: 14 * hiddenValues,
    perLayerInputValues: 0,
    allowsQuantizedCache: true,
  };
}
