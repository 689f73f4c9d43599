import type { HostCalls, HostEvent } from '../../../native/protocol/calls.ts';
import type { Refusal } from '../../../native/protocol/errors.ts';
import { HeadroomError } from '../../contract/errors.ts';
import type { Plan, Tuning } from '../../planner/types.ts';
import { byPriority, type Demand } from '../policy/admission.ts';
import type { Guard } from '../process/guard.ts';
import { cancelled, Crash } from '../process/watched-host.ts';
import type { Job } from './job.ts';
import type { LoadedModel } from './loading.ts';

/** A stop reaches the caller by then, even if the model process needs longer to finish its batch. */
const STOP_WITHIN_MS = 400;

/** A part of a job that needs the loaded model. After a crash or a suspension it runs again from its start. */
export interface Task<T> {
  slots: Demand['slots'];
  /** What it takes of the shared context, as far as is known by now. */
  tokens?(): number;
  /** The context is planned anew where it is smaller than this, and can grow. */
  contextSize?: number;
  /** A tuning to load for it. A crash under that is the task's result, and no step of the ladder. */
  trial?: Tuning;
  /** Gives the result from a plan alone, so that nothing is loaded for it. */
  fromPlan?(plan: Plan): T;
  run(attempt: Attempt): Promise<T>;
}

/** One run of a task. */
export interface Attempt {
  model: LoadedModel;
  /** A watched call that hears only its own job's events. The model process's refusal becomes a `HeadroomError`. */
  call<T>(run: (calls: HostCalls) => Promise<T | Refusal>, onEvent?: (event: HostEvent) => void): Promise<T>;
  /** Whether another task has had a slot at the same time. */
  wasShared(): boolean;
}

export interface QueuedTask {
  job: Job;
  task: Task<unknown>;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

interface Running {
  model: LoadedModel;
  wasShared: boolean;
  isSuspended: boolean;
}

/** One runner's tasks. A stopped task keeps its slot until the model process has let go of it. */
export class TaskQueue {
  readonly #unsettled = new Set<QueuedTask>();
  readonly #running = new Map<QueuedTask, Running>();
  readonly #guard: Guard;
  readonly #onChange: () => void;

  constructor(guard: Guard, onChange: () => void) {
    this.#guard = guard;
    this.#onChange = onChange;
  }

  waiting(): QueuedTask[] {
    return inOrder([...this.#unsettled].filter((queued) => !this.#running.has(queued)));
  }

  running(): QueuedTask[] {
    return inOrder([...this.#running.keys()]);
  }

  async add<T>(job: Job, task: Task<T>): Promise<T> {
    if (job.signal.aborted) throw cancelled();
    const { promise, resolve, reject } = Promise.withResolvers<unknown>();
    const settling = (settle: (outcome: unknown) => void) => (outcome: unknown) => {
      this.#unsettled.delete(queued);
      settle(outcome);
      this.#onChange();
    };
    const queued: QueuedTask = { job, task, resolve: settling(resolve), reject: settling(reject) };
    const cancel = (): void => {
      const running = this.#running.get(queued);
      if (!running) return queued.reject(cancelled());
      running.model.host.stop(job.id);
      setTimeout(queued.reject, STOP_WITHIN_MS, cancelled()).unref();
    };
    job.signal.addEventListener('abort', cancel);
    this.#unsettled.add(queued);
    this.#onChange();
    return (promise as Promise<T>).finally(() => job.signal.removeEventListener('abort', cancel));
  }

  async start(queued: QueuedTask, model: LoadedModel): Promise<void> {
    const { job, task } = queued;
    const running = { model, wasShared: false, isSuspended: false };
    this.#running.set(queued, running);
    const inSlots = [...this.#running].filter(([each]) => each.task.slots !== 'none');
    if (inSlots.length > 1) for (const [, each] of inSlots) each.wasShared = true;
    try {
      queued.resolve(await task.run(this.#attempt(job, running)));
    } catch (error) {
      const runsAgain = running.isSuspended || (error instanceof Crash && !task.trial);
      if (job.signal.aborted) queued.reject(cancelled());
      else if (!runsAgain) queued.reject(error);
    } finally {
      this.#running.delete(queued);
      this.#onChange();
    }
  }

  /** Sends a running task back to wait. What it writes from now on is dropped, and written again later. */
  suspend(queued: QueuedTask): void {
    const running = this.#running.get(queued);
    if (!running || running.isSuspended) return;
    running.isSuspended = true;
    running.model.host.stop(queued.job.id);
  }

  #attempt(job: Job, running: Running): Attempt {
    const { model } = running;
    return {
      model,
      wasShared: () => running.wasShared,
      call: async (run, onEvent) => {
        if (running.isSuspended || job.signal.aborted) throw cancelled();
        const hear = (event: HostEvent): void => {
          if (!running.isSuspended && (!('job' in event) || event.job === job.id)) onEvent?.(event);
          // Its prompt may have turned out smaller than was assumed.
          if (event.type === 'context') this.#onChange();
        };
        const result = await model.host.call('generate', run, { guard: this.#guard, onEvent: hear });
        if (running.isSuspended) throw cancelled();
        if (isRefusal(result)) throw new HeadroomError(result.refused.cause, result.refused.message);
        return result;
      },
    };
  }
}

const inOrder = (tasks: QueuedTask[]): QueuedTask[] => tasks.sort((a, b) => byPriority(a.job, b.job));

function isRefusal(result: unknown): result is Refusal {
  return typeof result === 'object' && result !== null && 'refused' in result;
}
