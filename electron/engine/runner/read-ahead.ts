import type { JobId, StateOwner } from '../../../native/protocol/calls.ts';
import type { AnswerRequest } from '../../contract/answer.ts';
import type { Guard } from '../process/guard.ts';
import type { LoadedModel } from './loading.ts';

/** A chat whose next question is still being typed. */
export interface ComingPrompt {
  request: AnswerRequest;
  owner: StateOwner;
}

/** Work that nobody waits for. It is no task, so it never loads, resizes or holds a model, nor shows as an answer. */
export class ReadAhead {
  readonly #guard: Guard;
  readonly #onEnd: () => void;
  #running: { job: JobId; model: LoadedModel; isStopped: boolean } | null = null;

  constructor(guard: Guard, onEnd: () => void) {
    this.#guard = guard;
    this.#onEnd = onEnd;
  }

  /** After a stop too, until the model process has let go of the slot. */
  get isRunning(): boolean {
    return this.#running !== null;
  }

  async run(job: JobId, model: LoadedModel, { request, owner }: ComingPrompt): Promise<void> {
    const running = (this.#running = { job, model, isStopped: false });
    const read = model.host.call(
      'generate',
      async (calls) => {
        const tokens = await calls.countPrompt(request);
        const fits = typeof tokens === 'number' && tokens < model.plan.load.contextSize;
        if (fits && !running.isStopped) await calls.readAhead(job, request, owner);
      },
      { guard: this.#guard },
    );
    // The runner sees a crash by the process's exit.
    await read.catch(() => {});
    this.#running = null;
    this.#onEnd();
  }

  stop(): void {
    if (!this.#running || this.#running.isStopped) return;
    this.#running.isStopped = true;
    this.#running.model.host.stop(this.#running.job);
  }
}
