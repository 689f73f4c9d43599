import type { Addon, AddonContext, AddonModel } from './addon.ts';
import type { CacheType, LoadOptions, MemoryBreakdown } from '../../protocol/load.ts';

const GGML_TYPES: Record<CacheType, number> = { f16: 1, q8_0: 8 };

export async function loadWeights(
  addon: Addon,
  options: LoadOptions,
  onLoadProgress: (ratio: number) => void,
): Promise<AddonModel> {
  return createModel(addon, options, { noAlloc: false, onLoadProgress });
}

export async function createContext(addon: Addon, model: AddonModel, options: LoadOptions): Promise<AddonContext> {
  const embeddings = options.purpose === 'embedding';
  const context = new addon.AddonContext(model, {
    contextSize: options.contextSize,
    batchSize: options.batchSize,
    threads: options.threads,
    embeddings,
    flashAttention: options.flashAttention === 'auto' && 'auto',
    kvCacheKeyType: GGML_TYPES[options.cacheType],
    kvCacheValueType: GGML_TYPES[options.cacheType],
  });
  if (!(await context.init())) throw new Error('Failed to create context');
  return context;
}

/** What a load would allocate, from llama.cpp's own graph planning. */
export async function dryRun(addon: Addon, options: LoadOptions): Promise<MemoryBreakdown> {
  const model = await createModel(addon, options, { noAlloc: true });
  try {
    const context = await createContext(addon, model, options);
    const memory = readMemory(model, context);
    await context.dispose();
    return memory;
  } finally {
    await model.dispose();
  }
}

/** Stock doesn't tell compute buffers from the cache, so both count as context there. */
export function readMemory(model: AddonModel, context: AddonContext): MemoryBreakdown {
  const weights = model.getMemoryBreakdown();
  const rest = context.getMemoryBreakdown();
  return {
    ram: { modelBytes: weights.cpuRam, contextBytes: rest.cpuRam, computeBytes: 0 },
    vram: { modelBytes: weights.gpuVram, contextBytes: rest.gpuVram, computeBytes: 0 },
  };
}

async function createModel(
  addon: Addon,
  { modelPath, gpuLayers, mmap, lazyTensors }: LoadOptions,
  how: { noAlloc: boolean; onLoadProgress?: (ratio: number) => void },
): Promise<AddonModel> {
  const model = new addon.AddonModel(modelPath, {
    gpuLayers,
    useMmap: mmap,
    lazyMode: lazyTensors,
    ...how,
  });
  if (!(await model.init())) throw new Error('Failed to load model');
  return model;
}
