import type { LoadOptions } from '../../native/protocol/load.ts';
import type { PlanMode } from '../contract/plan.ts';
import { type BlockCosts, blocksOf, type ModelCosts } from './model-costs.ts';
import { sum } from './numbers.ts';

export interface MovableTensor {
  block: number;
  name: string;
  bytes: number;
  isExpert: boolean;
  /** On average, for one token. */
  readBytes: number;
}

export interface Block extends BlockCosts {
  weightBytes: number;
  readBytes: number;
}

/** A model's costs, unpacked for planning. */
export interface Model extends ModelCosts {
  blocks: Block[];
  /** In the order in which they leave the GPU: those that a token reads least of come first. */
  movable: MovableTensor[];
}

/** The sizes that a context is created with. */
export type Sizing = Pick<LoadOptions, 'contextSize' | 'slots' | 'batchSize' | 'cacheType' | 'flashAttention'>;

/** Where the weights lie. The engine fills GPUs from the output layer backwards. */
export interface Layout {
  mode: PlanMode;
  gpuLayers: number;
  /** The first block on a GPU; past the last block where there is none. */
  firstGpuBlock: number;
  /** The layers of each card, from `start` up to `end`. The output layer follows the last block. */
  spans: { start: number; end: number }[];
  /** Tensors that stay in RAM although their block is on a GPU. */
  inRam: MovableTensor[];
}

export function unpackModel(costs: ModelCosts): Model {
  const parts = blocksOf(costs).map((costsOfBlock, block) => {
    const list = (sizes: Record<string, number>, isExpert: boolean): MovableTensor[] =>
      Object.entries(sizes).map(([name, bytes]) => {
        return { block, name, bytes, isExpert, readBytes: isExpert ? bytes * costs.expertUseRatio : bytes };
      });
    const movable = [...list(costsOfBlock.expertBytes, true), ...list(costsOfBlock.denseBytes, false)];
    const weightBytes = costsOfBlock.fixedBytes + sum(movable.map((tensor) => tensor.bytes));
    const readBytes = costsOfBlock.fixedBytes + sum(movable.map((tensor) => tensor.readBytes));
    return { block: { ...costsOfBlock, weightBytes, readBytes }, movable };
  });
  const movable = parts.flatMap((part) => part.movable).toSorted((a, b) => Number(b.isExpert) - Number(a.isExpert));
  return { ...costs, blocks: parts.map((part) => part.block), movable };
}

/** That many whole layers, dealt to the cards in proportion to their memory. */
export function wholeLayers(model: Model, gpuLayers: number, cardBytes: number[]): Layout {
  const firstGpuBlock = model.totalLayers - gpuLayers;
  const boundary = (cards: number): number => {
    const ratio = cards === cardBytes.length ? 1 : sum(cardBytes.slice(0, cards)) / (sum(cardBytes) || 1);
    return firstGpuBlock + Math.round(gpuLayers * ratio);
  };
  const spans = cardBytes.map((_, card) => ({ start: boundary(card), end: boundary(card + 1) }));
  const mode = gpuLayers === 0 ? 'cpu' : firstGpuBlock === 0 ? 'full' : 'partial';
  return { mode, gpuLayers, firstGpuBlock, spans, inRam: [] };
}

export const isWithin = (span: Layout['spans'][number], layer: number): boolean =>
  layer >= span.start && layer < span.end;

/** Blocks of that span that attend to a cache which lies before it. */
export function borrowers(model: Model, span: Layout['spans'][number]): Block[] {
  return model.blocks.slice(span.start, span.end).filter(({ cacheOwner = Infinity }) => cacheOwner < span.start);
}

/** One regular expression for each name. */
export function tensorPatterns(tensors: MovableTensor[]): string[] {
  return [...Map.groupBy(tensors, ({ name }) => name)].map(([name, group]) => {
    return `^blk\\.(${group.map(({ block }) => block).join('|')})\\.${name.replaceAll('.', '\\.')}$`;
  });
}
