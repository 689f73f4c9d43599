import * as z from 'zod';

const amount = z.number().min(0);

const blockSchema = z.object({
  /** Weights that go wherever the block goes: attention, norms, routers and shared experts. */
  fixedBytes: amount,
  /** Feed-forward weights, which may stay in RAM while their block is on the GPU. Sizes by tensor name. */
  denseBytes: z.record(z.string(), amount),
  expertBytes: z.record(z.string(), amount),
  /** Numbers that each token adds to the cache that this block attends to. */
  cacheValuesPerToken: amount,
  /** How far back it attends, where that is limited. */
  windowTokens: amount.optional(),
  /** The earlier block whose cache it reads, having none of its own. */
  cacheOwner: z.int().min(0).optional(),
  /** The state of a recurrent block for one slot, which doesn't grow with the context. */
  stateBytes: amount.optional(),
});
export type BlockCosts = z.infer<typeof blockSchema>;

const scalesSchema = z.object({ context: amount, compute: amount });

const correctionSchema = z.object({
  /** The plan that was measured. */
  backend: z.string(),
  mode: z.string(),
  flashAttention: z.string(),
  cacheType: z.string(),
  batchSize: z.int(),
  contextSize: z.int(),
  gpuLayers: z.int(),
  slots: z.int(),
  /** How the engine's figures differed from the formulas'. */
  extraVramWeightBytes: z.number(),
  vram: scalesSchema,
  ram: scalesSchema,
});
export type Correction = z.infer<typeof correctionSchema>;

export const modelCostsSchema = z.object({
  /** The blocks, and the output layer. */
  totalLayers: z.int().min(1),
  trainedContextSize: z.int().min(1),
  /** Whether all of this was guessed from the file's size. */
  estimated: z.boolean(),
  isEmbedding: z.boolean(),
  /** Most blocks are alike, so each kind is stored once and `blockOrder` points into the list. */
  blockKinds: z.array(blockSchema),
  blockOrder: z.array(z.int().min(0)),
  /** Tables of which a token reads one row. They never leave RAM. */
  embeddingBytes: amount,
  /** The part of those that the engine can leave on disk. */
  lazyBytes: amount,
  outputBytes: amount,
  /** The part of the output layer that is a second copy of the token embeddings. */
  tiedBytes: amount,
  largestBlockTensorBytes: amount,
  /** The part of the experts that one token reads. */
  expertUseRatio: amount,
  vocabularySize: amount,
  attentionHeads: amount,
  largestHeadSize: amount,
  /** Numbers per token between two blocks, and at the widest point inside one. */
  hiddenValues: amount,
  peakValues: amount,
  /** Numbers per token that each block takes straight from the input, as in Gemma's E-series. */
  perLayerInputValues: amount,
  allowsQuantizedCache: z.boolean(),
  /** Dry runs on this computer and engine, oldest first. */
  corrections: z.array(correctionSchema).optional(),
});

/** What a model costs to run. Compact, plain JSON: the catalogue and the library's cache store it. */
export type ModelCosts = z.infer<typeof modelCostsSchema>;

export function blocksOf(costs: ModelCosts): BlockCosts[] {
  return costs.blockOrder.flatMap((kind) => costs.blockKinds[kind] ?? []);
}

export function packBlocks(blocks: BlockCosts[]): Pick<ModelCosts, 'blockKinds' | 'blockOrder'> {
  const kinds = new Map(blocks.map((block) => [JSON.stringify(block), block]));
  const keys = [...kinds.keys()];
  return { blockKinds: [...kinds.values()], blockOrder: blocks.map((block) => keys.indexOf(JSON.stringify(block))) };
}
