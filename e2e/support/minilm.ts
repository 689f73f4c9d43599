// all-MiniLM-L6-v2, by Sentence Transformers under Apache 2.0, as an F32 GGUF. The sizes are its config.json's.
import { architectureMetadata } from './architectures.ts';
import { type Gguf, typed } from './gguf.ts';
import { fetchFromHub, type HubFile } from './hub.ts';
import { openSafetensors, toTensor } from './safetensors.ts';
import { type Token, TOKEN_TYPE, tokenList } from './vocabulary.ts';

const repo = 'sentence-transformers/all-MiniLM-L6-v2';
export const MINILM_FILES = [
  { repo, file: 'model.safetensors', sha256: '53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db' },
  { repo, file: 'vocab.txt', sha256: '07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3' },
] as const satisfies HubFile[];

const LAYERS = 6;
const MEAN_POOLING = 1;

const EMBEDDING_NAMES = {
  'token_embd.weight': 'word_embeddings.weight',
  'token_types.weight': 'token_type_embeddings.weight',
  'position_embd.weight': 'position_embeddings.weight',
  'token_embd_norm.weight': 'LayerNorm.weight',
  'token_embd_norm.bias': 'LayerNorm.bias',
};
const LAYER_NAMES = {
  attn_q: 'attention.self.query',
  attn_k: 'attention.self.key',
  attn_v: 'attention.self.value',
  attn_output: 'attention.output.dense',
  attn_output_norm: 'attention.output.LayerNorm',
  ffn_up: 'intermediate.dense',
  ffn_down: 'output.dense',
  layer_output_norm: 'output.LayerNorm',
};

export async function convertMiniLm(): Promise<Gguf> {
  const [weightsFile, vocabularyFile] = MINILM_FILES;
  const words = String(await fetchFromHub(vocabularyFile))
    .trimEnd()
    .split('\n');
  const read = openSafetensors(await fetchFromHub(weightsFile));

  const tensors = Object.entries(EMBEDDING_NAMES).map(([ours, theirs]) =>
    toTensor(ours, read(`embeddings.${theirs}`), 'f32'),
  );
  for (let layer = 0; layer < LAYERS; layer++) {
    for (const [ours, theirs] of Object.entries(LAYER_NAMES)) {
      for (const part of ['weight', 'bias']) {
        tensors.push(toTensor(`blk.${layer}.${ours}.${part}`, read(`encoder.layer.${layer}.${theirs}.${part}`), 'f32'));
      }
    }
  }
  return {
    metadata: {
      ...architectureMetadata('bert', {
        block_count: LAYERS,
        context_length: 512,
        embedding_length: 384,
        feed_forward_length: 1536,
        'attention.head_count': 12,
        'attention.layer_norm_epsilon': typed('f32', 1e-12),
        'attention.causal': false,
        pooling_type: MEAN_POOLING,
      }),
      'general.name': 'all-MiniLM-L6-v2',
      'general.license': 'apache-2.0',
      'general.file_type': 0,
      'tokenizer.ggml.model': 'bert',
      ...tokenList(words.map(toToken)),
      'tokenizer.ggml.token_type_count': 2,
      'tokenizer.ggml.unknown_token_id': words.indexOf('[UNK]'),
      'tokenizer.ggml.bos_token_id': words.indexOf('[CLS]'),
      'tokenizer.ggml.eos_token_id': words.indexOf('[SEP]'),
      'tokenizer.ggml.seperator_token_id': words.indexOf('[SEP]'), // llama.cpp spells it so.
    },
    tensors,
  };
}

/** WordPiece marks a word's later pieces; llama.cpp marks its first. */
function toToken(word: string): Token {
  if (/^\[[A-Z]+\]$/.test(word)) return { text: word, type: TOKEN_TYPE.control };
  return { text: word.startsWith('##') ? word.slice(2) : `▁${word}`, type: TOKEN_TYPE.normal };
}
