// A real GGUF with several known answers, in which a marker is one token wherever it stands, as in a trained model.
// Attention finds the highest-numbered token so far, and the feed-forward layer looks up what follows it.
// Only its own tokens tell it where it is, so it goes on from `written`, and not from an answer's text.
import { llama } from './architectures.ts';
import { type Gguf, type Metadata, typed } from './gguf.ts';
import { RESERVED_NAME } from './known-text-pieces.ts';
import { BASE_TOKENS, chatTokenizer, type Token, TOKEN_TYPE } from './vocabulary.ts';

export interface Script {
  /** Text in the prompt that calls for this answer. Of several, the last script's counts. With none, it says nothing. */
  cue: string;
  /** With the marker that ends it. */
  text: string;
}

export interface ScriptedModel {
  template: string;
  markers: Token[];
  /** The markers that end an answer. llama.cpp knows some others by name. */
  ends: string[];
  scripts: Script[];
  /** Zero weights that only slow it down: 512 gives about 20 tokens a second on one thread. */
  weightMiB?: number;
}

/** A token is coded as two one-hot digits of this base. */
const BASE = 32;
const CODE = 2 * BASE;
/** Where the residual stream holds a constant, the token's rank, and three codes. */
const AT = { one: 0, rank: 1, token: 2, place: 2 + CODE, next: 2 + 2 * CODE };
const WIDTH = 256;
/** So large that normalising only divides by its root, which the norms' weights undo. */
const NORM_EPSILON = 1e8;
const PIECE_LENGTHS = [7, 8, 6, 9, 5, 10, 4, 11, 3, 12];
const SHARPNESS = { attention: 96, gate: 40, output: 40 };

/** At `place`, and right after `marker` if there is one, the model says `next`. */
interface Rule {
  place: number;
  marker?: number;
  next: number;
}

export function scriptedGguf({ template, markers, ends, scripts, weightMiB = 0 }: ScriptedModel): Gguf {
  const tokens = [...BASE_TOKENS, ...markers.filter(({ text }) => !BASE_TOKENS.some((base) => base.text === text))];
  const firstPlace = tokens.length;
  const idOf = (text: string): number => tokens.findIndex((token) => token.text === text);
  const rules = scripts.flatMap((script) => addScript(script, markers, tokens));
  if (tokens.length > BASE ** 2) throw new Error(`A scripted model has at most ${BASE ** 2} tokens.`);

  const feedForward = 64 * Math.ceil(Math.max(rules.length, (weightMiB * 2 ** 20) / (3 * WIDTH * 4)) / 64);
  const sizes = { layers: 1, width: WIDTH, feedForward, heads: 1, kvHeads: 1, headSize: CODE };
  const layout = llama({ ...sizes, vocabulary: tokens.length, context: 32_768 });
  const [end, otherEnd] = ends.map(idOf);
  const weights = weightsFor(rules, tokens.length, firstPlace, end ?? 0);
  const metadata: Metadata = {
    ...layout.metadata,
    'general.file_type': 0,
    'llama.attention.layer_norm_rms_epsilon': typed('f32', NORM_EPSILON),
    // A head's last pair of values then hardly turns with the position.
    'llama.rope.freq_base': typed('f32', 1e30),
    ...chatTokenizer(tokens),
    'tokenizer.ggml.add_space_prefix': false,
    'tokenizer.ggml.eos_token_id': end,
    'tokenizer.ggml.eom_token_id': otherEnd,
    'tokenizer.chat_template': template,
  };
  return {
    metadata,
    tensors: layout.tensors.map((tensor) => ({
      ...tensor,
      type: 'f32',
      data: () => [matrix(tensor.dims[0] ?? 0, weights[tensor.name.replace(/^blk\.0\.|\.weight$/g, '')] ?? [])],
    })),
  };
}

/** Adds the cue and a token for each place in the text, in rising order, and returns what leads from one to the next. */
function addScript({ cue, text }: Script, markers: Token[], tokens: Token[]): Rule[] {
  const rules: Rule[] = [];
  let from: Omit<Rule, 'next'> = { place: tokens.push({ text: cue, type: TOKEN_TYPE.userDefined }) - 1 };
  function say(next: number, isMarker: boolean): void {
    if (rules.some(({ place, marker }) => place === from.place && marker === from.marker))
      throw new Error(`A marker comes twice with no text between, in ${JSON.stringify(text)}.`);
    rules.push({ ...from, next });
    from = isMarker ? { place: from.place, marker: next } : { place: next };
  }

  const longestFirst = markers.map((marker) => marker.text).toSorted((a, b) => b.length - a.length);
  const anyMarker = longestFirst.map((marker) => marker.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')).join('|');
  for (const [index, part] of text.split(new RegExp(`(${anyMarker})`)).entries()) {
    if (index % 2)
      say(
        tokens.findIndex((token) => token.text === part),
        true,
      );
    else addText(part, tokens).forEach((token) => say(token, false));
  }
  return rules;
}

/**
 * No prompt is ever cut into these tokens: the tokenizer reaches three letters only by way of two.
 * Text that can't be a new token goes byte by byte, under new names of which llama.cpp reads only the start.
 */
function addText(text: string, tokens: Token[]): number[] {
  const isNew = (piece: string): boolean =>
    /^[ -~\n]{3,}$/.test(piece) && !RESERVED_NAME.test(piece) && !tokens.some((token) => token.text === piece);
  const ids: number[] = [];
  const add = (spelling: string, type: number): unknown => ids.push(tokens.push({ text: spelling, type }) - 1);
  for (let rest = text; rest !== '';) {
    const piece = PIECE_LENGTHS.map((length) => rest.slice(0, length)).find(isNew);
    const [letter = ''] = rest;
    if (piece) add(piece, TOKEN_TYPE.normal);
    else
      for (const byte of Buffer.from(letter))
        add(`<0x${Buffer.of(byte).toString('hex')}>${tokens.length}>`, TOKEN_TYPE.byte);
    rest = rest.slice((piece ?? letter).length);
  }
  return ids;
}

type Cell = [row: number, column: number, value: number];

const range = (length: number): number[] => Array.from({ length }, (_, index) => index);
const digitsOf = (token: number): number[] => [token % BASE, BASE + Math.floor(token / BASE)];
const coded = (row: number, at: number, token: number, value: number): Cell[] =>
  digitsOf(token).map((digit) => [row, at + digit, value]);

function weightsFor(rules: Rule[], tokenCount: number, firstPlace: number, end: number): Record<string, Cell[]> {
  const unscaled = range(WIDTH).map((column): Cell => [0, column, Math.sqrt(NORM_EPSILON)]);
  const { attention, gate, output } = SHARPNESS;
  return {
    attn_norm: unscaled,
    ffn_norm: unscaled,
    output_norm: unscaled,
    token_embd: range(tokenCount).flatMap((token): Cell[] => [
      [token, AT.one, 1],
      [token, AT.rank, token < firstPlace ? 0 : token - firstPlace + 2],
      ...coded(token, AT.token, token, 1),
    ]),
    attn_q: [[CODE - 1, AT.one, attention]],
    attn_k: [[CODE - 1, AT.rank, 1]],
    attn_v: range(CODE).map((digit) => [digit, AT.token + digit, 1]),
    attn_output: range(CODE).map((digit) => [AT.place + digit, digit, 1]),
    // A rule's gate is half open where all its digits match, and shut where one doesn't.
    ffn_gate: rules.flatMap(({ place, marker }, row): Cell[] => [
      [row, AT.one, gate * (marker === undefined ? -1.5 : -3.5)],
      ...coded(row, AT.place, place, gate),
      ...(marker === undefined ? [] : coded(row, AT.token, marker, gate)),
    ]),
    // A marker's rule outweighs that of its place, which holds too.
    ffn_up: rules.map(({ marker }, row) => [row, AT.one, (marker === undefined ? 2 : 6) / gate]),
    ffn_down: rules.flatMap(({ next }, column) => digitsOf(next).map((digit): Cell => [AT.next + digit, column, 1])),
    output: [...range(tokenCount).flatMap((token) => coded(token, AT.next, token, output)), [end, AT.one, output / 2]],
  };
}

/** Up to its last row that isn't zeros. */
function matrix(columns: number, cells: Cell[]): Float32Array {
  const values = new Float32Array(columns * (1 + Math.max(...cells.map(([row]) => row))));
  for (const [row, column, value] of cells) values[row * columns + column] = value;
  return values;
}
