import { type Metadata, typed } from './gguf.ts';

export interface Sizes {
  layers: number;
  width: number;
  feedForward: number;
  heads: number;
  kvHeads: number;
  headSize: number;
  vocabulary: number;
  context: number;
}

type Dims = Record<string, number[]>;

/** What llama.cpp expects to find in a file, the tokenizer aside. */
export interface Layout {
  metadata: Metadata;
  tensors: { name: string; dims: number[] }[];
  vocabulary: number;
}

export function llama(sizes: Sizes): Layout {
  return layout('llama', sizes, {
    shared: { output: [sizes.width, sizes.vocabulary] },
    block: () => ({ ...queries(sizes), ...keysAndValues(sizes), ...feedForward(sizes) }),
  });
}

export function qwen3Moe(sizes: Sizes, experts: { total: number; used: number }): Layout {
  const perExpert = Object.entries(feedForward(sizes)).map(([name, dims]) => [
    `${name}_exps`,
    [...dims, experts.total],
  ]);
  return layout('qwen3moe', sizes, {
    settings: {
      expert_count: experts.total,
      expert_used_count: experts.used,
      expert_feed_forward_length: sizes.feedForward,
    },
    shared: { output: [sizes.width, sizes.vocabulary] },
    block: () => ({
      ...queries(sizes),
      ...keysAndValues(sizes),
      attn_q_norm: [sizes.headSize],
      attn_k_norm: [sizes.headSize],
      ffn_gate_inp: [sizes.width, experts.total],
      ...Object.fromEntries(perExpert),
    }),
  });
}

/** Gemma 4's E-series, whose per-layer input crosses every split. */
export function gemma4(sizes: Sizes): Layout {
  const { layers, width, headSize } = sizes;
  const inputWidth = 256;
  const sharedKvLayers = 18;
  const slidingHeadSize = headSize / 2;
  const sliding = Array.from({ length: layers }, (_, layer) => (layer + 1) % 6 !== 0);
  return layout('gemma4', sizes, {
    settings: {
      'attention.sliding_window': 512,
      'attention.sliding_window_pattern': typed('bool', sliding),
      'attention.shared_kv_layers': sharedKvLayers,
      'attention.key_length_swa': slidingHeadSize,
      'attention.value_length_swa': slidingHeadSize,
      'rope.dimension_count': headSize,
      'rope.dimension_count_swa': slidingHeadSize,
      'rope.freq_base_swa': typed('f32', 1e4),
      embedding_length_per_layer_input: inputWidth,
      final_logit_softcapping: typed('f32', 30),
    },
    shared: {
      per_layer_token_embd: [inputWidth * layers, sizes.vocabulary],
      per_layer_model_proj: [width, inputWidth * layers],
      per_layer_proj_norm: [inputWidth],
      rope_freqs: [headSize / 2],
    },
    block(layer) {
      const own = { ...sizes, headSize: sliding[layer] ? slidingHeadSize : headSize };
      return {
        ...queries(own),
        attn_q_norm: [own.headSize],
        ...(layer < layers - sharedKvLayers && { ...keysAndValues(own), attn_k_norm: [own.headSize] }),
        ...feedForward(own),
        post_attention_norm: [width],
        post_ffw_norm: [width],
        post_norm: [width],
        layer_output_scale: [1],
        inp_gate: [width, inputWidth],
        proj: [inputWidth, width],
      };
    },
  });
}

/** Granite 4's hybrid: most blocks are Mamba 2, with a recurrent state in place of a cache. */
export function graniteHybrid(sizes: Sizes): Layout {
  const { layers, width } = sizes;
  const [inner, state, kernel] = [2 * width, 128, 4];
  const stateHeads = inner / 64;
  const convolved = inner + 2 * state;
  const attends = Array.from({ length: layers }, (_, layer) => layer % 10 === 5);
  const mamba = {
    ssm_in: [width, inner + convolved + stateHeads],
    ssm_conv1d: [kernel, convolved],
    ssm_norm: [inner],
    ssm_out: [inner, width],
  };
  const whole = layout('granitehybrid', sizes, {
    settings: {
      'attention.head_count_kv': typed(
        'i32',
        attends.map((has) => (has ? sizes.kvHeads : 0)),
      ),
      'ssm.conv_kernel': kernel,
      'ssm.inner_size': inner,
      'ssm.state_size': state,
      'ssm.time_step_rank': stateHeads,
      'ssm.group_count': 1,
    },
    shared: {},
    block: (layer) => ({
      ...(attends[layer] ? { ...queries(sizes), ...keysAndValues(sizes) } : mamba),
      ...feedForward(sizes),
    }),
  });
  const others = {
    'ssm_conv1d.bias': [convolved],
    'ssm_dt.bias': [stateHeads],
    ssm_a: [1, stateHeads],
    ssm_d: [1, stateHeads],
  };
  const unweighted = attends.flatMap((has, layer) =>
    has ? [] : Object.entries(others).map(([name, dims]) => ({ name: `blk.${layer}.${name}`, dims })),
  );
  return { ...whole, tensors: [...whole.tensors, ...unweighted] };
}

function layout(
  architecture: string,
  sizes: Sizes,
  own: { settings?: Metadata; shared: Dims; block: (layer: number) => Dims },
): Layout {
  const named = (prefix: string, tensors: Dims): Layout['tensors'] =>
    Object.entries(tensors).map(([name, dims]) => ({ name: `${prefix}${name}.weight`, dims }));
  const norms = { attn_norm: [sizes.width], ffn_norm: [sizes.width] };
  return {
    vocabulary: sizes.vocabulary,
    metadata: architectureMetadata(architecture, {
      block_count: sizes.layers,
      context_length: sizes.context,
      embedding_length: sizes.width,
      feed_forward_length: sizes.feedForward,
      'attention.head_count': sizes.heads,
      'attention.head_count_kv': sizes.kvHeads,
      'attention.key_length': sizes.headSize,
      'attention.value_length': sizes.headSize,
      'attention.layer_norm_rms_epsilon': typed('f32', 1e-6),
      'rope.freq_base': typed('f32', 1e6),
      ...own.settings,
    }),
    tensors: [
      ...named('', { token_embd: [sizes.width, sizes.vocabulary], output_norm: [sizes.width], ...own.shared }),
      ...Array.from({ length: sizes.layers }, (_, layer) =>
        named(`blk.${layer}.`, { ...norms, ...own.block(layer) }),
      ).flat(),
    ],
  };
}

export function architectureMetadata(architecture: string, settings: Metadata): Metadata {
  const prefixed = Object.entries(settings).map(([key, value]) => [`${architecture}.${key}`, value]);
  return { 'general.architecture': architecture, ...Object.fromEntries(prefixed) };
}

function queries({ width, heads, headSize }: Sizes): Dims {
  return { attn_q: [width, heads * headSize], attn_output: [heads * headSize, width] };
}

function keysAndValues({ width, kvHeads, headSize }: Sizes): Dims {
  return { attn_k: [width, kvHeads * headSize], attn_v: [width, kvHeads * headSize] };
}

function feedForward({ width, feedForward: inner }: Sizes): Dims {
  return { ffn_gate: [width, inner], ffn_up: [width, inner], ffn_down: [inner, width] };
}
