import { type FullSampling, PENALTY_WINDOW_TOKENS, seedOf } from '../chat/sampling.ts';
import type { Addon, AddonContext, AddonGrammarState, AddonModel, AddonSampler, SamplerConfig } from './addon.ts';

export interface SamplerParts {
  addon: Addon;
  model: AddonModel;
  context: AddonContext;
}

/** Picks the tokens of one answer. */
export class Sampler {
  readonly #parts: SamplerParts;
  readonly #native: AddonSampler;
  readonly #config: SamplerConfig;

  constructor(parts: SamplerParts, sampling: FullSampling) {
    this.#parts = parts;
    this.#native = new parts.addon.AddonSampler(parts.model);
    this.#config = {
      temperature: sampling.temperature,
      topK: Math.min(sampling.topK, 2 ** 31 - 1),
      topP: sampling.topP,
      minP: sampling.minP,
      seed: seedOf(sampling),
      repeatPenalty: sampling.repeatPenalty,
      repeatPenaltyPresencePenalty: sampling.presencePenalty ?? 0,
      repeatPenaltyFrequencyPenalty: sampling.frequencyPenalty ?? 0,
      repeatPenaltyMaxTokens: PENALTY_WINDOW_TOKENS,
      repeatPenaltyTokens: new Uint32Array(),
    };
    this.#native.applyConfig(this.#config);
  }

  /** Throws where llama.cpp can't use the grammar. */
  check(gbnf: string): void {
    void new this.#parts.addon.AddonGrammar(gbnf);
  }

  /** Holds the coming tokens to a grammar, of which `said` is the start. False where it is not. */
  constrain(gbnf: string, said: number[]): boolean {
    const { addon, model } = this.#parts;
    const state: AddonGrammarState = new addon.AddonGrammarEvaluationState(model, new addon.AddonGrammar(gbnf));
    for (const token of said) {
      if (!addon.AddonSampler.canBeNextTokenForGrammarEvaluationState(state, token)) return false;
      addon.AddonSampler.acceptGrammarEvaluationStateToken(state, token);
    }
    this.#native.applyConfig({ ...this.#config, grammarEvaluationState: state });
    return true;
  }

  async pick(output: number): Promise<number> {
    const token = await this.#parts.context.sampleToken(output, this.#native);
    if (token < 0) throw new Error('Failed to sample a token');
    return token;
  }

  async rank(output: number): Promise<[token: number, probability: number][]> {
    const [, list = []] = await this.#parts.context.sampleToken(output, this.#native, true);
    // JSON has no NaN, which a bad kernel can give.
    return list.flatMap((token, index) => (index % 2 === 0 ? [[token, list[index + 1] || 0]] : []));
  }

  [Symbol.dispose](): void {
    this.#native.dispose();
  }
}
