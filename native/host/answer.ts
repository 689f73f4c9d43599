import type { AnswerPart, AnswerRequest, StopReason } from '../../electron/contract/answer.ts';
import { HeadroomError } from '../../electron/contract/errors.ts';
import { Drafter } from './drafting.ts';
import { generate } from './generate.ts';
import type { Model, Report } from './model.ts';
import { type FittedPrompt, Prompt } from './prompt.ts';
import { type HostAnswer, SCHEMA_REFUSALS } from './protocol.ts';
import { AnswerReader } from './reader.ts';
import { Sampler } from './sampler.ts';
import { answerGrammar, callTriggers, parseCall } from './tools.ts';

/** Without a limit of its own, an answer that has filled the context this often is going in circles. */
const MAX_ANSWER_CONTEXTS = 4;

/** One answer, from its prompt to its last token. */
export class Answer {
  readonly #model: Model;
  readonly #request: AnswerRequest;
  readonly #report: Report;
  readonly #prompt: Prompt;
  readonly #reader: AnswerReader;
  /** Control tokens are hidden, unless they are part of these. */
  readonly #markers: string;
  readonly #stopping = new AbortController();
  #decoder = new TextDecoder();
  #written = '';
  #tokens = 0;
  #reportedTokens = 0;
  #read = { promptTokens: 0, cachedPromptTokens: 0, promptTokensPerSecond: 0 };
  #firstTokenAt = 0;
  #lastTokenAt = 0;

  constructor(model: Model, request: AnswerRequest, report: Report) {
    const { format, vocabulary } = model;
    this.#model = model;
    this.#request = request;
    this.#report = (event) => this.#stopping.signal.aborted || report(event);
    this.#prompt = new Prompt(request, format, vocabulary);

    const stop = [...(request.stop ?? []), ...(typeof request.prompt === 'string' ? [] : format.stopStrings)].filter(
      Boolean,
    );
    const { tools = [] } = request;
    const calls = tools.length > 0 ? format.calls : undefined;
    const dropsSpace = vocabulary.addsSpace || format.stopStrings.length > 0;
    const rules = { reasoning: format.reasoning, stop, callTriggers: calls && callTriggers(tools, calls), dropsSpace };
    this.#reader = new AnswerReader(rules, calls && request.toolChoice === 'required' ? 'call' : this.#prompt.state);
    this.#markers = [...Object.values(format.reasoning), ...stop, calls?.before, calls?.between, calls?.after].join(
      ' ',
    );
  }

  async run(): Promise<HostAnswer> {
    const given = Object.entries(this.#request.sampling ?? {}).filter(([, value]) => value !== null);
    using sampler = new Sampler(this.#model, { ...this.#model.sampling, ...Object.fromEntries(given) });
    this.#constrain(sampler);
    const { contextSize } = this.#model.options;
    let prompt: FittedPrompt | undefined = this.#prompt.fit(contextSize);
    while (prompt) {
      const reason = await this.#fillContext(prompt, sampler);
      if (reason) return this.#finish(reason);
      // The next prompt is made of whole characters, so the model will start a split one again.
      this.#decoder = new TextDecoder();
      prompt = this.#prompt.refit(contextSize, this.#written);
    }
    return this.#finish('length');
  }

  /** Ends the answer here. The engine may take longer to leave its batch, but nothing more is reported. */
  stop(): HostAnswer {
    const answer = this.#finish('stopped');
    this.#stopping.abort();
    this.#model.sequence.interrupt();
    return answer;
  }

  /** Reads the prompt and writes until the answer ends, or until the context is full and must make room. */
  async #fillContext({ tokens, use }: FittedPrompt, sampler: Sampler): Promise<StopReason | undefined> {
    const { sequence, options } = this.#model;
    const { maxTokens = MAX_ANSWER_CONTEXTS * options.contextSize, sampling } = this.#request;
    this.#report({ type: 'context', use });
    if (maxTokens <= 0) return 'length';
    const output = await this.#readPrompt(tokens);

    // Drafts depend on timing and change the rounding of a batch, so a seeded answer does without.
    const drafts = options.drafting && sequence.canUndo && sampling?.seed === undefined;
    const drafter = drafts ? new Drafter(tokens) : undefined;
    for await (const token of generate({ ...options, sequence, sampler, drafter, output })) {
      if (this.#stopping.signal.aborted) return 'stopped';
      if (this.#model.vocabulary.endsAnswer(token)) return this.#reader.state === 'call' ? 'tool-calls' : 'end';
      this.#take(token, sampler);
      if (this.#reader.state === 'stopped') return 'end';
      if (this.#tokens >= maxTokens) return 'length';
    }
    return undefined;
  }

  async #readPrompt(tokens: number[]): Promise<number> {
    const { sequence } = this.#model;
    const startedAt = performance.now();
    const cachedPromptTokens = await sequence.reuse(tokens);
    const isFirst = this.#tokens === 0;
    if (isFirst) this.#read = { promptTokens: tokens.length, cachedPromptTokens, promptTokensPerSecond: 0 };
    const onProgress = (ratio: number): void => this.#report({ type: 'reading', ratio });
    onProgress(0);
    const output = await sequence.read(tokens, { signal: this.#stopping.signal, onProgress });
    if (isFirst)
      this.#read.promptTokensPerSecond = perSecond(tokens.length - cachedPromptTokens, performance.now() - startedAt);
    return output;
  }

  #take(token: number, sampler: Sampler): void {
    const { vocabulary, format } = this.#model;
    this.#lastTokenAt = performance.now();
    if (this.#tokens++ === 0) this.#firstTokenAt = this.#lastTokenAt;

    const isHidden = vocabulary.isControl(token) && !this.#markers.includes(vocabulary.spelling(token));
    const text = isHidden ? '' : this.#decoder.decode(vocabulary.bytes(token), { stream: true });
    this.#written += text;
    const before = this.#reader.state;
    const parts = this.#reader.push(text);
    if (before !== 'call' && this.#reader.state === 'call') {
      const grammar = answerGrammar(this.#request.tools ?? [], format.calls);
      if (!sampler.constrain(grammar, vocabulary.encodeContinuation(this.#reader.held)))
        parts.push(...this.#reader.flush());
    }
    // A token counts once its text is out: after a crash, the others are generated again.
    this.#send(parts, parts.length > 0 ? this.#tokens - this.#reportedTokens : 0);
  }

  #send(parts: AnswerPart[], tokens: number): void {
    const kind = this.#reader.state.endsWith('reasoning') ? 'reasoning' : 'text';
    const pieces: AnswerPart[] = parts.length > 0 ? parts : [{ kind, text: '' }];
    for (const [index, part] of pieces.entries())
      this.#report({ type: 'part', part, tokens: index === 0 ? tokens : 0 });
    this.#reportedTokens += tokens;
  }

  #constrain(sampler: Sampler): void {
    const { jsonSchema, tools = [], answerSoFar = [] } = this.#request;
    const { format, vocabulary } = this.#model;
    if (tools.length > 0) {
      // Tried now, so that a bad schema is refused before any text is out.
      blaming('tools', () => sampler.check(answerGrammar(tools, format.calls)));
    }
    if (this.#reader.state === 'call') {
      sampler.constrain(answerGrammar(tools, format.calls), []);
    } else if (jsonSchema) {
      const said = vocabulary.encodeContinuation(answerSoFar.map(({ text }) => text).join(''));
      blaming('jsonSchema', () => {
        if (!sampler.constrain(answerGrammar(tools, format.calls, jsonSchema), said))
          throw new Error('The answer so far does not follow it.');
      });
    }
  }

  #finish(stopReason: StopReason): HostAnswer {
    const toolCalls = stopReason === 'tool-calls' ? [parseCall(this.#reader.held, this.#model.format.calls)] : [];
    const rest = this.#reader.state === 'call' ? [] : this.#reader.flush();
    const unreported = this.#tokens - this.#reportedTokens;
    if (rest.length > 0 || unreported > 0) this.#send(rest, unreported);
    // The first token comes with the prompt, so the clock starts after it.
    const tokensPerSecond = perSecond(this.#tokens - 1, this.#lastTokenAt - this.#firstTokenAt);
    return { stopReason, tokens: this.#tokens, tokensPerSecond, ...this.#read, toolCalls };
  }
}

function blaming(field: keyof typeof SCHEMA_REFUSALS, useSchema: () => void): void {
  try {
    useSchema();
  } catch (error) {
    throw new HeadroomError('invalid-input', `${SCHEMA_REFUSALS[field]} ${(error as Error).message}`);
  }
}

export const perSecond = (count: number, ms: number): number => (count > 0 && ms > 0 ? (1000 * count) / ms : 0);
