import type { HostAnswer, HostEvent } from '../../native/host/protocol.ts';
import { type AnswerPart, type AnswerRequest, type AnswerSummary, appendPart } from '../contract/answer.ts';
import { MIB } from '../contract/units.ts';
import { maxContextSize } from '../planner/plan.ts';
import { viewPlan } from '../planner/view.ts';
import type { Job } from './job.ts';
import { endProcess, type Loaded } from './model-run.ts';
import type { Supervisor, Turn } from './supervisor.ts';

/** The context grows before a question that leaves less than this for its answer. */
const ANSWER_ROOM_TOKENS = 1024;
/** More than a chat template adds around a prompt's own text. */
const TEMPLATE_TOKENS = 1024;

/** An answer that goes on where it was each time that the model process is replaced. */
export interface ResumableAnswer {
  run(supervisor: Supervisor, job: Job): Promise<AnswerSummary>;
  /** What there is to say if it ends now. */
  stopped(): AnswerSummary;
}

export function resumableAnswer(request: AnswerRequest): ResumableAnswer {
  let parts: AnswerPart[] = request.answerSoFar ?? [];
  let tokens = 0;
  let peakResidentBytes = 0;
  let promptTokens = 0;
  let speed = { tokensPerSecond: 0, promptTokensPerSecond: 0 };

  function summary(ending: Partial<HostAnswer>): AnswerSummary {
    const peakRssMiB = Math.round(peakResidentBytes / MIB);
    return {
      stopReason: 'stopped',
      tokens,
      promptTokens,
      cachedPromptTokens: 0,
      toolCalls: [],
      ...speed,
      ...ending,
      peakRssMiB,
    };
  }

  async function attempt(supervisor: Supervisor, job: Job): Promise<AnswerSummary> {
    const tokensBefore = tokens;
    const maxTokens = request.maxTokens === undefined ? undefined : request.maxTokens - tokens;
    if (maxTokens !== undefined && maxTokens <= 0) return summary({ stopReason: 'length' });
    const rest: AnswerRequest = { ...request, maxTokens, answerSoFar: parts };
    const turn = await turnWithRoom(supervisor, job, rest);
    if (job.signal.aborted) return summary({});

    /** Tokens whose text is still held back are lost with the process, and generated again. */
    let unseenTokens = 0;
    let first: { atMs: number; tokens: number } | undefined;
    function onEvent(event: HostEvent): void {
      if (event.type === 'usage') peakResidentBytes = Math.max(peakResidentBytes, event.peakResidentBytes);
      if (event.type === 'context') promptTokens ||= event.use.promptTokens;
      if (event.type === 'context' || event.type === 'reading') job.emit(event);
      if (event.type !== 'part') return;
      unseenTokens += event.tokens;
      if (event.part.text === '') return;
      parts = appendPart(parts, event.part);
      tokens += unseenTokens;
      supervisor.progressed(unseenTokens);
      unseenTokens = 0;
      first ??= { atMs: performance.now(), tokens };
      if (tokens > first.tokens) {
        speed = { ...speed, tokensPerSecond: ((tokens - first.tokens) * 1000) / (performance.now() - first.atMs) };
      }
      job.emit({ type: 'part', part: event.part });
    }

    const stop = (): void => void turn.host.calls.stop().catch(() => {});
    job.signal.addEventListener('abort', stop);
    try {
      const answer = await turn.call((calls) => calls.answer(rest), { onEvent });
      peakResidentBytes = Math.max(peakResidentBytes, turn.host.peakResidentBytes());
      return summary({
        ...answer,
        tokens: tokensBefore + answer.tokens,
        // After a crash the prompt holds the start of the answer too.
        promptTokens: tokensBefore > 0 ? promptTokens : answer.promptTokens,
        tokensPerSecond: answer.tokensPerSecond || speed.tokensPerSecond,
      });
    } finally {
      job.signal.removeEventListener('abort', stop);
    }
  }

  return {
    run(supervisor, job) {
      const { loaded } = supervisor.run;
      if (loaded) job.emit({ type: 'plan', plan: viewPlan(loaded.plan) });
      return supervisor.persist(job, () => attempt(supervisor, job));
    },
    stopped: () => summary({}),
  };
}

/** The model with room for the request: a chat that has outgrown its context gets a new plan, if one has more. */
export async function turnWithRoom(supervisor: Supervisor, job: Job, request: AnswerRequest): Promise<Turn> {
  const turn = await supervisor.turn(job);
  const { run } = supervisor;
  const { contextSize } = turn.plan.load;
  const room = Math.min(request.maxTokens ?? Infinity, ANSWER_ROOM_TOKENS);
  // No tokenizer needs more than a token a byte, so most prompts are known to fit without counting.
  if (Buffer.byteLength(JSON.stringify(request)) + TEMPLATE_TOKENS + room <= contextSize) return turn;

  const needed = (await turn.call((calls) => calls.countPrompt(request))) + room;
  const askedFor = Math.max(contextSize, run.neededContextSize ?? 0);
  const wanted = needed > askedFor ? Math.min(needed, largestContext(turn)) : needed;
  if (wanted <= askedFor) return turn;

  run.neededContextSize = wanted;
  await endProcess(run);
  return supervisor.turn(job);
}

export function largestContext({ plan, input }: Loaded): number {
  const { contextSize } = plan.load;
  return input.settings.contextSize === undefined ? Math.max(contextSize, maxContextSize(input)) : contextSize;
}
