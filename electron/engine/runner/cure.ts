import { isDeepStrictEqual } from 'node:util';
import type { LoadSettings } from '../../contract/plan.ts';
import { MIB } from '../../contract/units.ts';
import type { Restrictions } from '../../planner/restrictions.ts';
import type { Plan } from '../../planner/types.ts';
import { mostRamBytes } from '../policy/room.ts';
import type { Crash } from '../process/watched-host.ts';
import type { Cure } from '../stored/learned.ts';

export interface Remedy {
  before: Restrictions;
  after: Restrictions;
  action: string;
}

/**
 * Whether the guard stopped a process that kept to its plan, so that other programs took the memory.
 * A GPU's part of shared memory is not in the resident size, so there it can't be told.
 */
export function wasCrowdedOut({ facts, memory }: Crash, plan: Plan | undefined): boolean {
  if (facts.observed !== 'stopped-by-memory-guard' || plan?.sharesSystemMemory) return false;
  return !plan || memory.every(({ residentMiB }) => residentMiB * MIB <= mostRamBytes(plan));
}

/** Adds only what the remedy changed, since the restrictions around it may hold passing ones too. */
export function withRemedy(cure: Cure | null, { before, after, action }: Remedy, settings: LoadSettings): Cure {
  const names = Object.keys({ ...before, ...after }) as (keyof Restrictions)[];
  const changes = names
    .filter((name) => !isDeepStrictEqual(before[name], after[name]))
    .map((name) => [name, after[name]]);
  const entries = Object.entries({ ...cure?.restrictions, ...Object.fromEntries(changes) });
  return {
    restrictions: Object.fromEntries(entries.filter(([, value]) => value !== undefined)),
    actions: [...new Set([...(cure?.actions ?? []), action])],
    settings,
  };
}

/** A setting made since the crash binds the next attempt, so the parts of the cure that contradict it give way. */
export function restrictionsUnder(settings: LoadSettings, cure: Cure): Restrictions {
  const isNew = (name: keyof LoadSettings): boolean =>
    settings[name] !== undefined && settings[name] !== cure.settings[name];
  const restrictions = { ...cure.restrictions };
  if (isNew('contextSize')) delete restrictions.maxContextSize;
  if (isNew('gpuLayers')) {
    for (const name of ['cpuOnly', 'maxGpuLayers', 'maxVramBytes', 'splitInputLimit'] as const)
      delete restrictions[name];
  }
  return restrictions;
}
