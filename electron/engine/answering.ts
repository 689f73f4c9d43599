import type { HostEvent, Written } from '../../native/protocol/calls.ts';
import { type AnswerRequest, type AnswerSummary, appendPart } from '../contract/answer.ts';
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
  const written: Written = { tokens: [], parts: [] };
  let peakResidentBytes = 0;
  let promptTokens = 0;
  let speed = { tokensPerSecond: 0, promptTokensPerSecond: 0 };

  function summary(ending: Partial<AnswerSummary>): AnswerSummary {
    const peakRssMiB = Math.round(peakResidentBytes / MIB);
    return {
      stopReason: 'stopped',
      tokens: written.tokens.length,
      promptTokens,
      cachedPromptTokens: 0,
      ...speed,
      ...ending,
      peakRssMiB,
    };
  }

  async function attempt(supervisor: Supervisor, job: Job): Promise<AnswerSummary> {
    const turn = await turnWithRoom(supervisor, job, request);
    if (job.signal.aborted) return summary({});

    let first: { atMs: number; tokens: number } | undefined;
    function onEvent(event: HostEvent): void {
      if (event.type === 'usage') peakResidentBytes = Math.max(peakResidentBytes, event.peakResidentBytes);
      if (event.type === 'context') promptTokens ||= event.use.promptTokens;
      if (event.type === 'context' || event.type === 'reading') job.emit(event);
      if (event.type !== 'written') return;
      written.tokens.push(...event.tokens);
      written.parts = event.parts.reduce(appendPart, written.parts);
      const tokens = written.tokens.length;
      supervisor.progressed(event.tokens.length);
      first ??= { atMs: performance.now(), tokens };
      if (tokens > first.tokens) {
        speed = { ...speed, tokensPerSecond: ((tokens - first.tokens) * 1000) / (performance.now() - first.atMs) };
      }
      for (const part of event.parts) job.emit({ type: 'part', part });
    }

    const stop = (): void => void turn.host.calls.stop(0).catch(() => {});
    job.signal.addEventListener('abort', stop);
    try {
      const answer = await turn.call((calls) => calls.answer(0, request, { written }), { onEvent });
      peakResidentBytes = Math.max(peakResidentBytes, turn.host.peakResidentBytes());
      return summary({
        ...answer,
        stopReason: answer.stopReason === 'out-of-room' ? 'length' : answer.stopReason,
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
