/** With the token before them that is eight, the most that GPUs multiply with their fast small-batch kernels. */
const MAX_DRAFT_TOKENS = 7;
const SHORT_DRAFT_TOKENS = 3;
/** The text must repeat this many tokens of an earlier passage to earn a short draft, and a long one. */
const SHORT_MATCH_TOKENS = 3;
const LONG_MATCH_TOKENS = 8;
/** The share of the time that failed drafts may waste. */
const ALLOWED_LOSS = 0.01;
/** The most that good drafts can save up for bad ones, in plain steps. */
const MAX_CREDIT_STEPS = 8;

/**
 * Guesses the next tokens from where the newest ones occurred before, as in a quotation or an edit.
 * It keeps account of the time that its guesses save, and pauses while that is negative.
 */
export class Drafter {
  readonly #tokens: number[] = [];
  /** For each run of tokens, the position after its latest earlier occurrence. */
  readonly #followers = new Map<string, number>();
  #plainStepMs: number | undefined;
  #creditSteps = 0;

  constructor(prompt: number[]) {
    for (const token of prompt) this.push(token);
  }

  push(token: number): void {
    this.#followers.set(this.#newestRun, this.#tokens.length);
    this.#tokens.push(token);
  }

  draft(maxTokens: number): number[] {
    if (this.#plainStepMs === undefined || this.#creditSteps < 0) return [];
    const from = this.#followers.get(this.#newestRun);
    if (from === undefined) return [];
    const size = this.#repeats(from, LONG_MATCH_TOKENS) ? MAX_DRAFT_TOKENS : SHORT_DRAFT_TOKENS;
    return this.#tokens.slice(from, from + Math.min(size, maxTokens));
  }

  recordStep({ drafted, accepted, ms }: { drafted: number; accepted: number; ms: number }): void {
    if (drafted === 0) {
      this.#plainStepMs = 0.75 * (this.#plainStepMs ?? ms) + 0.25 * ms;
      this.#creditSteps += ALLOWED_LOSS;
    } else {
      // A step that took longer than its tokens one by one met something else, such as a shader being compiled.
      this.#creditSteps += 1 + accepted - Math.min(1 + drafted, ms / (this.#plainStepMs ?? ms));
    }
    this.#creditSteps = Math.min(this.#creditSteps, MAX_CREDIT_STEPS);
  }

  get #newestRun(): string {
    return this.#tokens.slice(-SHORT_MATCH_TOKENS).join();
  }

  #repeats(end: number, count: number): boolean {
    return this.#tokens.slice(-count).every((token, index) => token === this.#tokens[end - count + index]);
  }
}
