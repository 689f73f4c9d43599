import type { HostEvent } from '../../native/protocol/calls.ts';
import type { CrashFacts } from '../contract/crashes.ts';
import { MIB } from '../contract/units.ts';
import type { Plan } from '../planner/types.ts';
import { viewPlan } from '../planner/view.ts';
import { withLock } from '../../native/lock.ts';
import type { Job } from './job.ts';
import type { Loaded, ModelRun } from './model-run.ts';
import type { Parts } from './parts.ts';
import { loadOptions, type Planned, planRun } from './planning.ts';
import { loadMarker } from './stored/load-marker.ts';
import type { GuardRules } from './watch/guard.ts';
import { Crash } from './watched-host.ts';

export function guardRules({ plan, input: { settings, hardware } }: Pick<Planned, 'plan' | 'input'>): GuardRules {
  return {
    ceilingBytes: settings.ramMiB && settings.ramMiB * MIB,
    plannedSpareBytes: hardware.ramAvailableBytes - plan.predicted.unreclaimableRamBytes,
    forced: plan.forced,
  };
}

/** Plans and loads in one turn of the lock, so that each Headroom plans on memory that is really free. */
export function loadRun(parts: Parts, run: ModelRun, job: Job): Promise<Loaded> {
  const marker = loadMarker(parts.core.home, run.file.fingerprint);

  async function planAndLoad(): Promise<Loaded> {
    const planned = await planRun(parts, run, job.signal);
    try {
      const fatal = marker.takeLeftover();
      if (fatal) {
        run.attempt = { plan: fatal.plan, input: planned.input };
        run.restrictions = fatal.restrictions;
        throw new Crash(tookAppDown(fatal.plan), []);
      }
      return await marker.during({ plan: planned.plan, restrictions: run.restrictions }, () => load(run, planned, job));
    } catch (error) {
      await planned.open.host.end();
      throw error;
    }
  }

  return withLock(parts.core.home, 'load', planAndLoad, job.signal);
}

async function load(run: ModelRun, { open, plan, input }: Planned, job: Job): Promise<Loaded> {
  const { host } = open;
  const view = viewPlan(plan);
  job.opened(open.opened);
  job.show({ kind: 'loading', plan: view, progressRatio: 0 });
  job.emit({ type: 'plan', plan: view });
  job.emit({ type: 'started', pid: host.pid });

  function onEvent(event: HostEvent): void {
    if (event.type !== 'loading') return;
    job.show({ kind: 'loading', plan: view, progressRatio: event.ratio });
    job.emit(event);
  }

  const options = { guard: guardRules({ plan, input }), signal: job.signal, onEvent };
  const { traits, memory } = await host.call('load', (calls) => calls.load(loadOptions(run, plan)), options);
  const isOnGpu = memory.vram.modelBytes + memory.vram.contextBytes > 0;
  if (plan.mode !== 'cpu' && !isOnGpu) throw await host.condemn('fell-back-to-cpu');
  return { host, plan, input, traits };
}

function tookAppDown({ engineBackend }: Plan): CrashFacts {
  return {
    platform: process.platform,
    backend: engineBackend,
    phase: 'load',
    exitCode: null,
    signal: null,
    log: '',
    observed: 'took-app-down',
  };
}
