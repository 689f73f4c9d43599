import { type Metadata, typed } from './gguf.ts';

export const TOKEN_TYPE = { normal: 1, unknown: 2, control: 3, userDefined: 4, unused: 5, byte: 6 };

export interface Token {
  text: string;
  type: number;
}

export const ASSISTANT_OPENING = '<|im_start|>assistant\n';
export const CHATML_TEMPLATE =
  "{% for message in messages %}<|im_start|>{{ message['role'] }}\n{{ message['content'] }}<|im_end|>\n{% endfor %}" +
  `{% if add_generation_prompt %}${ASSISTANT_OPENING}{% endif %}`;

/** Enough to spell any text and any chat. */
export const BASE_TOKENS: Token[] = [
  { text: '<unk>', type: TOKEN_TYPE.unknown },
  ...['<s>', '<|im_start|>', '<|im_end|>'].map((text) => ({ text, type: TOKEN_TYPE.control })),
  ...Array.from({ length: 256 }, (_, byte) => ({
    text: `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`,
    type: TOKEN_TYPE.byte,
  })),
  { text: '▁', type: TOKEN_TYPE.normal },
];
const START_TOKEN = 1;
export const END_TOKEN = 3;

export function tokenList(tokens: Token[]): Metadata {
  return {
    'tokenizer.ggml.tokens': typed(
      'string',
      tokens.map((token) => token.text),
    ),
    'tokenizer.ggml.token_type': typed(
      'i32',
      tokens.map((token) => token.type),
    ),
  };
}

/** A SentencePiece tokenizer and a ChatML template, for tokens that start with `BASE_TOKENS`. */
export function chatTokenizer(tokens: Token[]): Metadata {
  return {
    'tokenizer.ggml.model': 'llama',
    ...tokenList(tokens),
    'tokenizer.ggml.scores': typed(
      'f32',
      tokens.map(() => 0),
    ),
    'tokenizer.ggml.bos_token_id': START_TOKEN,
    'tokenizer.ggml.eos_token_id': END_TOKEN,
    'tokenizer.chat_template': CHATML_TEMPLATE,
  };
}
