import type { ModelTraits } from '../contract/engine.ts';
import type { LoadSettings } from '../contract/plan.ts';
import type { ModelFile } from '../models/gguf/header.ts';
import type { Restrictions } from '../planner/restrictions.ts';
import type { Plan, PlanInput, Tuning } from '../planner/types.ts';
import { type Cure, type Remedy, withRemedy } from './cure.ts';
import type { Lessons, LessonScope } from './stored/lessons.ts';
import type { WatchedHost } from './watched-host.ts';

export interface Loaded {
  host: WatchedHost;
  plan: Plan;
  /** What the plan was made from. Its memory is what was free before the load. */
  input: PlanInput;
  traits: ModelTraits;
  /** It runs far slower than it should, and is to be replaced before the next question. */
  spilled?: true;
}

/** One model with one set of settings, from its first plan until it is unloaded. It outlives crashes. */
export interface ModelRun {
  /** As the user gave it. */
  readonly path: string;
  readonly file: ModelFile;
  readonly settings: LoadSettings;
  readonly force: boolean;
  /** Null until the first probe. */
  scope: LessonScope | null;
  restrictions: Restrictions;
  /** The remembered cure that is part of `restrictions`. */
  cure: Cure | null;
  tuning: Tuning;
  neededContextSize?: number;
  /** The plan being tried, which a crash is blamed on. */
  attempt: { plan: Plan; input: PlanInput } | null;
  loaded: Loaded | null;
}

export function newRun(model: Pick<ModelRun, 'path' | 'file' | 'settings' | 'force'>): ModelRun {
  const { path, file, settings, force } = model;
  return {
    path,
    file,
    settings,
    force,
    scope: null,
    restrictions: {},
    cure: null,
    tuning: {},
    attempt: null,
    loaded: null,
  };
}

/** Keeps a remedy for later runs of this model on this setup. */
export function rememberRemedy(lessons: Lessons, run: ModelRun, remedy: Remedy): void {
  run.cure = withRemedy(run.cure, remedy, run.settings);
  if (run.scope) lessons.remember(run.scope, 'cure', run.cure);
}

export async function endProcess(run: ModelRun): Promise<void> {
  const { loaded } = run;
  run.loaded = null;
  await loaded?.host.end();
}
