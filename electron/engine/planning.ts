import { isDeepStrictEqual } from 'node:util';
import type { LoadOptions, MemoryBreakdown } from '../../native/protocol/load.ts';
import { HeadroomError } from '../contract/errors.ts';
import type { Hardware } from '../contract/hardware.ts';
import { modelSource } from '../models/gguf/model-source.ts';
import { isMeasured } from '../planner/corrections.ts';
import { correctCosts, costsFromHeader } from '../planner/costs.ts';
import { planModel } from '../planner/plan.ts';
import type { Plan, PlanInput } from '../planner/types.ts';
import { knownBandwidth } from './bandwidth.ts';
import { restrictionsUnder } from './cure.ts';
import type { ModelRun } from './model-run.ts';
import { type EngineChoice, openEngine, type OpenHost, realManifest } from './open-engine.ts';
import type { Parts } from './parts.ts';
import type { Probe } from './probe.ts';
import { describeSetup } from './stored/lessons.ts';

const MAX_DRY_RUNS = 3;

export interface Planned {
  open: OpenHost;
  plan: Plan;
  input: PlanInput;
}

export function loadOptions({ file }: ModelRun, plan: Plan): LoadOptions {
  return { ...plan.load, ...modelSource(file) };
}

/** Probes, plans, and checks the plan against the engine's dry run, in the process that can then load it. */
export async function planRun(parts: Parts, run: ModelRun, signal: AbortSignal): Promise<Planned> {
  run.attempt = null;
  const probe = (): Promise<Probe> => parts.prober.probe(run.settings, run.restrictions, signal);
  let { hardware, open, unused } = await probe();
  const endProcesses = (): Promise<unknown> => Promise.all([open?.host.end(), unused?.end()]);

  async function openFor(plan: Plan): Promise<OpenHost> {
    const choice: EngineChoice = { backend: plan.engineBackend, switches: plan.switches, threads: plan.load.threads };
    if (open && isDeepStrictEqual(open.choice, choice)) return open;
    await open?.host.end();
    open = await openEngine(parts.core, choice, signal, unused ?? undefined);
    unused = null;
    if (open.opened.backend !== choice.backend) throw await open.host.condemn('fell-back-to-cpu');
    return open;
  }

  try {
    // A run's first probe also tells which remembered cure applies, and that may ask for another process.
    if (!run.scope) {
      recallLessons(parts, run, hardware);
      if (run.restrictions.excludedBackends || run.restrictions.switches) {
        await endProcesses();
        ({ hardware, open, unused } = await probe());
      }
    }
    let input = planInput(parts, run, hardware);
    const { opened } = await openFor(candidate(run, input));
    input = { ...input, engine: realManifest(parts.core.runtime.engine, opened) };
    for (let dryRuns = 0; dryRuns < MAX_DRY_RUNS; dryRuns++) {
      const plan = candidate(run, input);
      if (isMeasured(input.costs, plan)) break;
      const memory = await dryRun(parts, run, plan, await openFor(plan), signal);
      input = { ...input, costs: correctCosts(input.costs, plan, memory) };
    }
    const plan = attempt(run, input);
    return { open: await openFor(plan), plan, input };
  } catch (error) {
    await endProcesses();
    throw error;
  }
}

/** The plan to measure next. Even a model that seems too big is measured, as only the engine's figures may refuse it. */
function candidate(run: ModelRun, input: PlanInput): Plan {
  const result = planModel({ ...input, force: true });
  if (!result.fits) return attempt(run, input);
  run.attempt = { plan: { ...result.plan, forced: result.plan.forced && run.force }, input };
  return result.plan;
}

function attempt(run: ModelRun, input: PlanInput): Plan {
  const result = planModel(input);
  if (!result.fits) throw new HeadroomError(result.failure.cause, result.failure.message);
  run.attempt = { plan: result.plan, input };
  return result.plan;
}

function planInput(parts: Parts, run: ModelRun, hardware: Hardware): PlanInput {
  const { file, settings, restrictions, force, neededContextSize, tuning } = run;
  return {
    hardware,
    costs: costsFromHeader(file.header),
    engine: parts.core.runtime.engine.manifest,
    bandwidth: knownBandwidth(parts, hardware),
    settings,
    restrictions,
    force,
    neededContextSize,
    tuning,
  };
}

function recallLessons(parts: Parts, run: ModelRun, hardware: Hardware): void {
  run.scope = {
    model: run.file.fingerprint,
    backendSetting: run.settings.backend ?? 'auto',
    setup: describeSetup(hardware, parts.core.runtime.engine.id),
  };
  run.tuning = parts.lessons.recall(run.scope, 'tuning') ?? {};
  const cure = parts.lessons.recall(run.scope, 'cure');
  if (!cure) return;
  const restrictions = { ...restrictionsUnder(run.settings, cure), ...run.restrictions };
  // A cure must never be the reason for a refusal.
  if (!planModel({ ...planInput(parts, run, hardware), restrictions }).fits) return;
  run.cure = cure;
  run.restrictions = restrictions;
}

function dryRun(
  parts: Parts,
  run: ModelRun,
  plan: Plan,
  open: OpenHost,
  signal: AbortSignal,
): Promise<MemoryBreakdown> {
  const inputs = ['dry run', run.scope, open.choice, plan.load];
  return parts.measurements.findOrMeasure(inputs, () =>
    open.host.call('load', (calls) => calls.measure(loadOptions(run, plan)), { signal }),
  );
}
