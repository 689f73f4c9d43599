import type { LoadOptions, ModelTraits } from '../../protocol/load.ts';
import { type FullSampling, recommendedSampling } from '../chat/sampling.ts';
import type { Report } from '../loop.ts';
import type { Addon } from './addon.ts';
import { createContext, loadWeights } from './allocate.ts';
import { ChatFormat } from './chat-format.ts';
import type { SamplerParts } from './sampler.ts';
import { Sequence } from './sequence.ts';
import { Vocabulary } from '../chat/vocabulary.ts';

/** Stock can't interrupt a batch, so on the CPU, where a large one gains little, it gets short ones. */
const STOCK_CPU_SLICE_TOKENS = 64;

/** A loaded model with its one context. */
export interface Model extends SamplerParts {
  options: LoadOptions;
  vocabulary: Vocabulary;
  format: ChatFormat;
  sequence: Sequence;
  sampling: FullSampling;
}

export async function loadModel(addon: Addon, options: LoadOptions, report: Report): Promise<Model> {
  let percent = -1;
  const model = await loadWeights(addon, options, (ratio) => {
    if (Math.floor(ratio * 100) > percent) report({ type: 'loading', ratio });
    percent = Math.floor(ratio * 100);
  });
  const context = await createContext(addon, model, options);
  const { metadata } = options;
  const sequence = new Sequence(addon, context, {
    sliceSize: Math.min(
      options.batchSize,
      options.contextSize,
      options.gpuLayers > 0 ? Infinity : STOCK_CPU_SLICE_TOKENS,
    ),
    slidingWindow: slidingWindow(metadata),
  });

  report({ type: 'warmup' });
  await sequence.warmUp(Math.max(0, model.tokenBos()));
  const vocabulary = new Vocabulary(model);
  const format = new ChatFormat(metadata, vocabulary, addon.AddonJinjaRenderer);
  return { addon, model, context, options, vocabulary, format, sequence, sampling: recommendedSampling(metadata) };
}

export function describeModel({ model, format, sampling }: Model): ModelTraits {
  return { trainedContextSize: model.getTrainContextSize(), ...format.reasoningTraits, reasoningEfforts: [], sampling };
}

function slidingWindow(metadata: LoadOptions['metadata']): number | undefined {
  const size = metadata[`${String(metadata['general.architecture'])}.attention.sliding_window`];
  return typeof size === 'number' && size > 0 ? size : undefined;
}
