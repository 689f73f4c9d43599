import type { EngineState } from '../../contract/engine.ts';
import { viewPlan } from '../../planner/view.ts';
import { describeCost } from '../../recovery/cost.ts';
import type { Cure } from '../stored/learned.ts';
import type { LoadedModel } from './loading.ts';
import type { PlannedRoom } from './planning.ts';

export type RunnerState =
  | { kind: 'unloaded' }
  | { kind: 'loading'; planned: PlannedRoom; progressRatio: number }
  | { kind: 'loaded'; model: LoadedModel }
  /** Its process is being ended, or has died and is being diagnosed. */
  | { kind: 'stopping'; model: LoadedModel }
  | Extract<EngineState, { kind: 'recovering' | 'failed' }>;

/** The state as the window sees it. */
export function viewState(state: RunnerState, hasJobs: boolean, cure: Cure | null): EngineState {
  switch (state.kind) {
    case 'unloaded':
      return { kind: hasJobs ? 'planning' : 'idle' };
    case 'loading':
      return { kind: 'loading', plan: viewPlan(state.planned.plan), progressRatio: state.progressRatio };
    case 'loaded':
    case 'stopping': {
      const { plan, traits, host } = state.model;
      const cureView = cure && { actions: cure.actions, cost: describeCost(cure.restrictions) };
      return { kind: hasJobs ? 'busy' : 'ready', plan: viewPlan(plan), traits, cure: cureView, pid: host.pid };
    }
    case 'recovering':
    case 'failed':
      return state;
  }
}
