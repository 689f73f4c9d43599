import { cachedGguf, type Gguf, typed } from './gguf.ts';
import { shapeGguf, shapeModel } from './shapes.ts';

export const slidingWindowModel = (): Promise<string> =>
  shapeModel('gemma4-e4b-thin', { 'gemma4.attention.sliding_window': 64 });

/** The thin Llama as an LFM2, in which the first layer is recurrent. */
export function hybridModel(): Promise<string> {
  const { metadata, tensors } = shapeGguf('llama-thin');
  const extra = (name: string, ...dims: number[]): Gguf['tensors'][number] => ({
    name: `${name}.weight`,
    dims,
    type: 'f32',
    data: (bytes) => [Float32Array.from({ length: bytes / 4 }, (_, index) => (dims[1] ? Math.sin(index ** 2) / 8 : 1))],
  });
  return cachedGguf('hybrid-thin', {
    metadata: {
      ...Object.fromEntries(Object.entries(metadata).map(([key, value]) => [key.replace(/^llama\./, 'lfm2.'), value])),
      'general.architecture': 'lfm2',
      'lfm2.attention.head_count_kv': typed('i32', [0, 2, 2, 2]),
      'lfm2.shortconv.l_cache': 3,
    },
    tensors: [
      ...tensors.filter(({ name }) => !/^(blk\.0\.attn_(q|k|v|output)|output_norm)\./.test(name)),
      extra('token_embd_norm', 256),
      extra('blk.0.shortconv.conv', 3, 256),
      extra('blk.0.shortconv.in_proj', 256, 768),
      extra('blk.0.shortconv.out_proj', 256, 256),
      ...[1, 2, 3].flatMap((layer) => [extra(`blk.${layer}.attn_q_norm`, 64), extra(`blk.${layer}.attn_k_norm`, 64)]),
    ],
  });
}
