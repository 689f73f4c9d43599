import type { CacheType, MemoryUse } from '../../native/protocol/load.ts';
import { CONTEXT_STEP } from './context.ts';
import { type Block, borrowers, isWithin, type Layout, type Model, type Sizing } from './layout.ts';
import type { BlockCosts } from './model-costs.ts';
import { roundUp, sum } from './numbers.ts';

/** What the engine allocates, as its dry run reports it. */
export interface Buffers {
  ram: MemoryUse;
  cards: MemoryUse[];
}

const FLOAT_BYTES = 4;
const CACHE_VALUE_BYTES: Record<CacheType, number> = { f16: 2, q8_0: 34 / 32 };
/** An engine that can limit its outputs keeps room for a token and its drafts. */
const LIMITED_OUTPUTS = 8;

export const totalBytes = (use: MemoryUse): number => use.modelBytes + use.contextBytes + use.computeBytes;

/** The slots share one cache, but each keeps a window of its own in it. */
function cacheTokens({ windowTokens = Infinity }: BlockCosts, { contextSize, slots, batchSize }: Sizing): number {
  return roundUp(Math.min(contextSize, windowTokens * slots + batchSize), CONTEXT_STEP);
}

const tokenBytes = (block: Block, { cacheType }: Sizing): number =>
  block.cacheValuesPerToken * CACHE_VALUE_BYTES[cacheType];

const cacheBytes = (block: Block, sizing: Sizing): number => cacheTokens(block, sizing) * tokenBytes(block, sizing);

function contextBytes(blocks: Block[], sizing: Sizing): number {
  const own = (block: Block): number => (block.cacheOwner === undefined ? cacheBytes(block, sizing) : 0);
  return sum(blocks.map((block) => own(block) + (block.stateBytes ?? 0) * sizing.slots));
}

/** A copy of what one slot can't take back: the tokens within each sliding window, and each recurrent state. */
export function checkpointBytes({ blocks }: Model, sizing: Sizing): number {
  const windowBytes = (block: Block): number =>
    block.cacheOwner === undefined
      ? Math.min(block.windowTokens ?? 0, sizing.contextSize) * tokenBytes(block, sizing)
      : 0;
  return sum(blocks.map((block) => windowBytes(block) + (block.stateBytes ?? 0)));
}

/** The room reserved for scores over the vocabulary. */
export function outputBytes(model: Model, sizing: Sizing, limitsOutputs: boolean): number {
  const outputs = limitsOutputs && !model.isEmbedding ? LIMITED_OUTPUTS : sizing.batchSize;
  return outputs * (model.vocabularySize + model.hiddenValues) * FLOAT_BYTES;
}

/** The attention mask and the embeddings of one batch. */
function inputBytes(model: Model, sizing: Sizing): number {
  const { contextSize, batchSize, flashAttention } = sizing;
  const addedBySlots = (block: BlockCosts): number =>
    cacheTokens(block, sizing) - cacheTokens(block, { ...sizing, slots: 1 });
  const maskedTokens = contextSize + Math.max(0, ...model.blockKinds.map(addedBySlots));
  const maskBytes = maskedTokens * (flashAttention === 'off' ? FLOAT_BYTES : 2);
  const values = 2 * model.hiddenValues + model.perLayerInputValues * model.blocks.length;
  return batchSize * (maskBytes + values * FLOAT_BYTES);
}

/** One batch on its way through the blocks. */
export function workBytes(model: Model, sizing: Sizing): number {
  const scores = sizing.flashAttention === 'off' ? model.attentionHeads * sizing.contextSize : 0;
  const values = Math.max(model.peakValues + scores, 2 * model.perLayerInputValues * model.blocks.length);
  return inputBytes(model, sizing) + sizing.batchSize * values * FLOAT_BYTES;
}

export function estimateBuffers(model: Model, sizing: Sizing, layout: Layout, limitsOutputs: boolean): Buffers {
  const weightBytes = (blocks: Block[]): number => sum(blocks.map((block) => block.weightBytes));
  const work = workBytes(model, sizing);
  const output = outputBytes(model, sizing, limitsOutputs);
  const cards = layout.spans.map((span): MemoryUse => {
    const blocks = model.blocks.slice(span.start, span.end);
    const hasOutput = isWithin(span, model.blocks.length);
    const movedBytes = sum(layout.inRam.map(({ block, bytes }) => (isWithin(span, block) ? bytes : 0)));
    // For a prompt, weights that lie in RAM visit the GPU one at a time.
    const visitorBytes = layout.mode === 'partial' ? model.largestBlockTensorBytes : 0;
    const borrowedBytes = sum(borrowers(model, span).map((block) => cacheBytes(block, sizing)));
    return {
      modelBytes: weightBytes(blocks) - movedBytes + (hasOutput ? model.outputBytes : 0),
      contextBytes: contextBytes(blocks, sizing),
      computeBytes: Math.max(work + borrowedBytes, hasOutput ? output : 0) + visitorBytes,
    };
  });
  const onCpu = model.blocks.slice(0, layout.firstGpuBlock);
  const allWeightBytes = model.embeddingBytes + weightBytes(model.blocks) + model.outputBytes;
  const ram = {
    modelBytes: allWeightBytes - sum(cards.map((card) => card.modelBytes)),
    contextBytes: contextBytes(onCpu, sizing),
    computeBytes: layout.mode === 'cpu' ? Math.max(work, output) : inputBytes(model, sizing),
  };
  return { ram, cards };
}
