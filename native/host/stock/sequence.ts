import type { Addon, AddonCheckpoint, AddonContext } from './addon.ts';

const ID = 0;
/** Templates rewrite the last few tokens of a prompt when its answer becomes history. */
const UNSTABLE_TAIL_TOKENS = 8;
/** Reading fewer tokens again costs less than saving them. */
const MIN_CHECKPOINT_TOKENS = 128;

export interface SequenceShape {
  /** The most tokens to evaluate at once. */
  sliceSize: number;
  /** How far back sliding-window layers look, where the model has any. */
  slidingWindow: number | undefined;
}

export interface ReadOptions {
  signal?: AbortSignal;
  onProgress?: (ratio: number) => void;
  /** Whether a later prompt may go on from this one. */
  isReusable?: boolean;
}

/** The tokens that the context has evaluated. It reuses as many as it can for each new prompt. */
export class Sequence {
  readonly #addon: Addon;
  readonly #context: AddonContext;
  readonly #shape: SequenceShape;
  #tokens: number[] = [];
  #isRecurrent = false;
  /** The state that sliding-window and recurrent layers overwrite, as it was after `length` tokens. */
  #checkpoint: { state: AddonCheckpoint; length: number } | undefined;

  constructor(addon: Addon, context: AddonContext, shape: SequenceShape) {
    this.#addon = addon;
    this.#context = context;
    this.#shape = shape;
  }

  get length(): number {
    return this.#tokens.length;
  }

  /** Whether the last few tokens can be taken back, as a wrong draft must be. */
  get canUndo(): boolean {
    return !this.#isRecurrent;
  }

  /** Runs the first graph, so that a bad kernel fails the load and not the first answer. */
  async warmUp(token: number): Promise<void> {
    await this.append(this.#shape.sliceSize > 1 ? [token, token] : [token], 1);
    // A recurrent layer keeps only its newest position.
    this.#isRecurrent = this.#oldestPosition > 0;
    this.clear();
  }

  /** Keeps what is evaluated of `prompt`, short of its last token, and returns how many tokens that is. */
  async reuse(prompt: number[]): Promise<number> {
    let shared = 0;
    while (shared < prompt.length - 1 && prompt[shared] === this.#tokens[shared]) shared++;
    if (shared < (this.#checkpoint?.length ?? 0)) this.#dropCheckpoint();
    const isIntact =
      shared === this.length || this.#oldestPosition <= Math.max(0, shared - (this.#shape.slidingWindow ?? Infinity));
    if (!(isIntact && this.truncate(shared)) && !(await this.#restoreCheckpoint())) this.clear();
    return this.length;
  }

  /** Evaluates the rest of `prompt` and returns the output that predicts the next token. */
  async read(prompt: number[], { signal, onProgress, isReusable = true }: ReadOptions = {}): Promise<number> {
    const start = this.length;
    const forgets = this.#isRecurrent || this.#shape.slidingWindow !== undefined;
    const saveAt =
      isReusable && forgets && prompt.length >= MIN_CHECKPOINT_TOKENS ? prompt.length - UNSTABLE_TAIL_TOKENS : -1;
    for (;;) {
      signal?.throwIfAborted();
      if (this.length === saveAt) await this.#saveCheckpoint();
      const end = Math.min(this.length + this.#shape.sliceSize, this.length < saveAt ? saveAt : prompt.length);
      const [output] = await this.append(prompt.slice(this.length, end), end === prompt.length ? 1 : 0);
      onProgress?.((end - start) / (prompt.length - start));
      if (output !== undefined) return output;
    }
  }

  /** Evaluates one batch and returns the outputs of its last `outputCount` tokens. */
  async append(tokens: number[], outputCount: number): Promise<Uint32Array> {
    const wanted = Uint32Array.from({ length: outputCount }, (_, index) => tokens.length - outputCount + index);
    this.#context.initBatch(tokens.length);
    const outputs = this.#context.addToBatch(ID, this.length, Uint32Array.from(tokens), wanted);
    try {
      await this.#context.decodeBatch();
    } catch (error) {
      // llama.cpp takes a failed batch out of the cache, but recurrent state may be half written.
      if (this.#isRecurrent) this.clear();
      throw error;
    }
    this.#tokens.push(...tokens);
    return outputs;
  }

  truncate(length: number): boolean {
    if (length >= this.length) return true;
    if (!this.#context.removeTokenCellsFromSequence(ID, length, -1)) return false;
    this.#tokens.length = length;
    return true;
  }

  clear(): void {
    this.#dropCheckpoint();
    this.#context.disposeSequence(ID);
    this.#tokens = [];
  }

  get #oldestPosition(): number {
    return this.#context.getSequenceKvCacheMinPosition(ID);
  }

  async #saveCheckpoint(): Promise<void> {
    this.#dropCheckpoint();
    const state = new this.#addon.AddonContextSequenceCheckpoint();
    await state.init(this.#context, ID);
    this.#checkpoint = { state, length: this.length };
  }

  async #restoreCheckpoint(): Promise<boolean> {
    if (!this.#checkpoint) return false;
    const { state, length } = this.#checkpoint;
    if (!(await this.#context.restoreCheckpoint(state, length - 1))) return false;
    this.#tokens.length = length;
    return true;
  }

  #dropCheckpoint(): void {
    this.#checkpoint?.state.dispose();
    this.#checkpoint = undefined;
  }
}
