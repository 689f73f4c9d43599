import type { AnswerOptions, AnswerSummary } from '../contract/answer.ts';
import type { Passage } from '../contract/chats.ts';
import { createChanges } from '../contract/observable.ts';
import { type AnswerOutcome, type AnswerProgress, applyEvent, failed, finished } from './answer-progress.ts';
import type { MessageTable, StoredMessage } from './tables/messages.ts';

const SAVE_EVERY_MS = 400;

export interface AnswerSink extends Required<AnswerOptions> {
  onPassages(passages: Passage[]): void;
}

type Generate = (sink: AnswerSink) => Promise<AnswerSummary>;

export interface RunningAnswer {
  messageId: number;
  progress: AnswerProgress;
}

/** The answers that are streaming now, at most one for each chat. */
export interface RunningAnswers {
  inChat(chatId: string): RunningAnswer | undefined;
  start(message: StoredMessage, generate: Generate): void;
  stop(chatId: string): Promise<void>;
  /** Saves every answer as it stands, without waiting for the model: Headroom itself is ending. */
  interruptAll(): void;
  onProgress(listener: () => void): () => void;
}

interface Run extends RunningAnswer {
  abort(): void;
  end(outcome: AnswerOutcome): void;
  ended: Promise<void>;
}

export function createRunningAnswers(messages: MessageTable, onEnd: (chatId: string) => void): RunningAnswers {
  const runs = new Map<string, Run>();
  const progressed = createChanges();

  function start({ id, chatId, parts, details }: StoredMessage, generate: Generate): void {
    const stopping = new AbortController();
    const { promise: ended, resolve: markEnded } = Promise.withResolvers<void>();
    const progress: AnswerProgress = { parts, details, activity: { kind: 'waiting' } };
    const run: Run = { messageId: id, progress, abort: () => stopping.abort(), end, ended };
    let saved = run.progress;
    const saver = setInterval(() => {
      if (saved.parts === run.progress.parts && saved.details === run.progress.details) return;
      if (trySave({ ...run.progress, status: 'interrupted' })) saved = run.progress;
    }, SAVE_EVERY_MS);

    /** A failed save doesn't end the answer, since the next one may work. */
    function trySave(outcome: AnswerOutcome): boolean {
      try {
        messages.save(id, outcome);
        return true;
      } catch (error) {
        console.error('An answer could not be saved.', error);
        return false;
      }
    }

    function advance(next: AnswerProgress): void {
      run.progress = next;
      progressed.notify();
    }

    function end(outcome: AnswerOutcome): void {
      if (runs.get(chatId) !== run) return;
      clearInterval(saver);
      runs.delete(chatId);
      trySave(outcome);
      onEnd(chatId);
      markEnded();
    }

    runs.set(chatId, run);
    generate({
      signal: stopping.signal,
      onEvent: (event) => advance(applyEvent(run.progress, event)),
      onPassages: (passages) => advance({ ...run.progress, details: { ...run.progress.details, passages } }),
    }).then(
      (summary) => end(finished(run.progress, summary)),
      (error: unknown) => end(failed(run.progress, error)),
    );
  }

  return {
    inChat: (chatId) => runs.get(chatId),
    start,
    async stop(chatId) {
      const run = runs.get(chatId);
      run?.abort();
      await run?.ended;
    },
    interruptAll() {
      for (const run of runs.values()) {
        run.end({ ...run.progress, status: 'interrupted' });
        run.abort();
      }
    },
    onProgress: progressed.subscribe,
  };
}
