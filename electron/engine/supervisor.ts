import type { HostCalls } from '../../native/protocol/calls.ts';
import type { Refusal } from '../../native/protocol/errors.ts';
import type { EngineState } from '../contract/engine.ts';
import { HeadroomError } from '../contract/errors.ts';
import { viewPlan } from '../planner/view.ts';
import { describeCost } from '../recovery/cost.ts';
import type { Job } from './job.ts';
import { guardRules, loadRun } from './loading.ts';
import { endProcess, type Loaded, type ModelRun } from './model-run.ts';
import type { Parts } from './parts.ts';
import { createRecoverer } from './recoverer.ts';
import { type CallOptions, cancelled, Crash } from './watched-host.ts';

/** A loaded model, for one attempt at some work. */
export interface Turn extends Loaded {
  /** A watched call. The model process's refusal of a request becomes a `HeadroomError`. */
  call<T>(run: (calls: HostCalls) => Promise<T | Refusal>, options?: CallOptions): Promise<T>;
}

/** Sees work on one model run through its crashes. */
export interface Supervisor {
  run: ModelRun;
  /** Repeats `attempt`, with a remedy after each crash, until it ends or the ladder does. */
  persist<T>(job: Job, attempt: () => Promise<T>): Promise<T>;
  /** The loaded model; it is loaded first where it isn't. */
  turn(job: Job): Promise<Turn>;
  progressed(tokens: number): void;
}

export function createSupervisor(parts: Parts, run: ModelRun): Supervisor {
  const recoverer = createRecoverer(parts, run);

  async function persist<T>(job: Job, attempt: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        const result = await attempt();
        if (job.signal.aborted) recoverer.abandoned();
        else recoverer.succeeded();
        return result;
      } catch (error) {
        if (error instanceof Crash) run.loaded = null;
        if (job.signal.aborted) {
          recoverer.abandoned();
          throw cancelled();
        }
        if (!(error instanceof Crash)) {
          recoverer.abandoned(error instanceof HeadroomError ? error : undefined);
          throw error;
        }
        await recoverer.crashed(error, job);
      }
    }
  }

  /** A call fails only with its process, whether that crashed or was cancelled. */
  function loseProcess(error: unknown): never {
    run.loaded = null;
    throw error;
  }

  async function turn(job: Job): Promise<Turn> {
    if (run.loaded?.spilled) await endProcess(run);
    if (!run.loaded && !recoverer.isUnderWay()) job.show({ kind: 'planning' });
    const loaded = (run.loaded ??= await loadRun(parts, run, job));
    await loaded.host.requireAlive().catch(loseProcess);
    job.show(loadedState(run, loaded, 'busy'));
    return {
      ...loaded,
      async call(request, options) {
        const result = await loaded.host
          .call('generate', request, { guard: guardRules(loaded), ...options })
          .catch(loseProcess);
        if (isRefusal(result)) throw new HeadroomError(result.refused.cause, result.refused.message);
        return result;
      },
    };
  }

  return { run, persist, turn, progressed: recoverer.progressed };
}

export function loadedState({ cure }: ModelRun, { plan, traits, host }: Loaded, kind: 'ready' | 'busy'): EngineState {
  const cureView = cure && { actions: cure.actions, cost: describeCost(cure.restrictions) };
  return { kind, plan: viewPlan(plan), traits, cure: cureView, pid: host.pid };
}

function isRefusal(result: unknown): result is Refusal {
  return typeof result === 'object' && result !== null && 'refused' in result;
}
