import { STARTING_CONTEXT_SIZE } from '../../planner/context.ts';
import { afterRequest, afterResize, isFasterWhenSmaller, NO_HISTORY } from '../policy/shrinking.ts';
import type { Job } from './job.ts';
import type { LoadedModel } from './loading.ts';
import type { QueuedTask } from './tasks.ts';

/** Makes one model's context follow what its tasks need. */
export class ContextSize {
  #neededTokens: number | undefined;
  #history = NO_HISTORY;
  /** Decided once a job, and only for the process that it first met. */
  readonly #shrinks = new WeakMap<Job, LoadedModel | null>();

  /** What to plan for. Undefined is the usual start. */
  get neededTokens(): number | undefined {
    return this.#neededTokens;
  }

  /** The tokens to plan anew for before `next` starts, if any. `all` are the tasks that wait or run. */
  resizeFor(model: LoadedModel, next: QueuedTask, all: QueuedTask[]): number | undefined {
    const { job, task } = next;
    if (task.contextSize === undefined) return undefined;
    const { contextSize } = model.plan.load;
    if (task.contextSize > contextSize && model.canGrow) {
      return Math.min(task.contextSize, model.largestContextSize());
    }
    const tokens = Math.max(...all.map((each) => each.task.contextSize ?? 0));
    if (!this.#shrinks.has(job)) {
      const request = { isShort: isFasterWhenSmaller(model, tokens), isUrgent: job.isUrgent, atMs: Date.now() };
      const isGrown = (this.#neededTokens ?? 0) > STARTING_CONTEXT_SIZE;
      const { history, shrinks } = afterRequest(this.#history, request);
      if (isGrown) this.#history = history;
      this.#shrinks.set(job, shrinks ? model : null);
    }
    return this.#shrinks.get(job) === model && isFasterWhenSmaller(model, tokens) ? tokens : undefined;
  }

  resize(model: LoadedModel, tokens: number, { isUrgent }: Job): void {
    const atMs = Date.now();
    const grows = tokens > model.plan.load.contextSize;
    this.#neededTokens = tokens;
    if (grows) this.#history = afterRequest(this.#history, { isShort: false, isUrgent, atMs }).history;
    this.#history = afterResize(this.#history, grows ? 'grew' : 'shrank', atMs);
  }

  /** After a size that could not be loaded. */
  reset(): void {
    this.#neededTokens = undefined;
  }
}
