import type { EngineState, LoadedModelView } from '../contract/engine.ts';
import { viewPlan } from '../planner/view.ts';
import { engineNotice } from './process/open-engine.ts';
import type { Resources } from './resources.ts';
import type { Scheduler } from './scheduler.ts';

const SPILL_NOTICE =
  'The last answers were far slower than expected: the GPU’s memory may have spilled into system memory. The next one leaves more room.';

/** What the engine is doing with one model. */
export interface Activity {
  path: string | null;
  state: EngineState;
  notices: string[];
}

export function activityOf({ core, prober }: Resources, { runners, opened }: Scheduler, path: string | null): Activity {
  // After a change of settings, the old runner may still be finishing its jobs.
  const ofPath = runners.filter(({ spec }) => spec.path === path);
  const runner = ofPath.findLast(({ planned, jobs }) => planned && jobs.length > 0) ?? ofPath.at(-1);
  const notices = [
    engineNotice(core.runtime.engine, opened),
    runner?.hasSpilled ? SPILL_NOTICE : null,
    ...prober.notices(),
  ];
  return { path, state: runner?.view() ?? { kind: 'idle' }, notices: notices.filter((notice) => notice !== null) };
}

export function viewLoadedModels({ runners }: Scheduler): LoadedModelView[] {
  const views = runners.flatMap(({ spec: { path, file }, planned, model, jobs }): LoadedModelView[] => {
    if (!planned) return [];
    const state = !model ? 'loading' : jobs.length > 0 ? 'busy' : 'ready';
    return [{ path, name: file.name, isEmbedding: file.kind === 'embedding', state, plan: viewPlan(planned.plan) }];
  });
  return views.toSorted((a, b) => a.name.localeCompare(b.name));
}
