import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Cause, CrashAttempt, CrashReport, Diagnosis } from '../contract/crashes.ts';
import { HeadroomError } from '../contract/errors.ts';
import type { Hardware } from '../contract/hardware.ts';
import { planModel } from '../planner/plan.ts';
import type { Restrictions } from '../planner/restrictions.ts';
import type { Plan } from '../planner/types.ts';
import { viewPlan } from '../planner/view.ts';
import { diagnose } from '../recovery/diagnose.ts';
import { nextStep, type Step } from '../recovery/ladder.ts';
import { type Remedy, wasCrowdedOut } from './cure.ts';
import type { Job } from './job.ts';
import { type ModelRun, rememberRemedy } from './model-run.ts';
import type { Parts } from './parts.ts';
import type { Crash } from './watched-host.ts';

/** A driver can stay broken for a while after sleep, which says nothing about the model. */
const AFTER_WAKING_MS = 5 * 60_000;
/** A faulty GPU may manage a few tokens each time. That is no reason to offer it the same remedy again. */
const TOKENS_THAT_CLEAR: Partial<Record<Cause, number>> = {
  'gpu-kernel-fault': 32,
  'gpu-device-lost': 32,
  'gpu-out-of-memory': 32,
};

/** The ladder ended. */
export class GaveUp extends HeadroomError {
  readonly reportId: string;

  constructor(cause: Cause, lastWord: string, reportId: string) {
    super(cause, lastWord);
    this.reportId = reportId;
  }
}

/** Climbs the remedy ladder for one model run, and keeps its crash reports and cures. */
export interface Recoverer {
  /** Sets the run up for its next attempt, or throws `GaveUp`. */
  crashed(crash: Crash, job: Job): Promise<void>;
  isUnderWay(): boolean;
  /** Real progress resets the ladder. */
  progressed(tokens: number): void;
  /** The work succeeded: the report is closed, and the remedies that it took are remembered. */
  succeeded(): void;
  /** The work ended before a remedy could prove itself. */
  abandoned(failure?: HeadroomError): void;
}

/** A remedy is passed over if the model doesn't fit under it, or if it would be loaded just as before. */
function givesAnotherPlan({ plan, input }: NonNullable<ModelRun['attempt']>, restrictions: Restrictions): boolean {
  const next = planModel({ ...input, restrictions });
  const asLoaded = ({ engineBackend, load, switches }: Plan): unknown => [engineBackend, load, switches];
  return next.fits && !isDeepStrictEqual(asLoaded(next.plan), asLoaded(plan));
}

export function createRecoverer(parts: Parts, run: ModelRun): Recoverer {
  let report: CrashReport | null = null;
  let tried: string[] = [];
  /** Worth remembering, once the work has succeeded under them. */
  const lasting: Remedy[] = [];
  let tokensToClear = 0;

  function chooseStep(crash: Crash, diagnosis: Diagnosis, hardware: Hardware | null): Step {
    const { attempt, restrictions } = run;
    const plan = attempt?.plan ?? null;
    for (;;) {
      const step = nextStep({
        facts: crash.facts,
        diagnosis,
        plan,
        restrictions,
        tried,
        hardware,
        forced: !!plan?.forced,
      });
      if (step.kind === 'stop') return step;
      tried = [...tried, step.remedy];
      if (!attempt || step.restrictions === restrictions || givesAnotherPlan(attempt, step.restrictions)) return step;
    }
  }

  /** Only a fresh look shows whether another program took the GPU's memory after the plan was made. */
  async function hardwareAfter({ cause }: Diagnosis, job: Job): Promise<Hardware | null> {
    const before = run.attempt?.input.hardware ?? null;
    if (cause !== 'gpu-out-of-memory') return before;
    return parts.prober.hardware(run.settings, run.restrictions, job.signal).catch(() => before);
  }

  function record(attempt: CrashAttempt): CrashReport {
    report = {
      id: report?.id ?? randomUUID(),
      modelName: run.file.name,
      attempts: [...(report?.attempts ?? []), attempt],
      outcome: 'recovering',
      finalPlan: null,
      lastWord: null,
      hardware: report?.hardware ?? run.attempt?.input.hardware ?? null,
      versions: parts.core.runtime.versions,
    };
    parts.reports.save(report);
    return report;
  }

  function close(ending: Partial<CrashReport>): void {
    if (report) parts.reports.save({ ...report, ...ending });
    report = null;
  }

  async function crashed(crash: Crash, job: Job): Promise<void> {
    const { facts, memory } = crash;
    const atMs = Date.now();
    const diagnosis = diagnose(facts);
    const step = chooseStep(crash, diagnosis, await hardwareAfter(diagnosis, job));
    const action = step.kind === 'retry' ? step.action : null;
    const plan = run.attempt && viewPlan(run.attempt.plan);
    const { id, attempts } = record({ atMs, facts, diagnosis, plan, action, memory });
    job.emit({ type: 'crash', reportId: id, diagnosis, action });

    if (step.kind === 'stop') {
      close({ outcome: 'failed', lastWord: step.lastWord });
      const known = attempts.findLast((attempt) => attempt.diagnosis.cause !== 'unknown');
      throw new GaveUp(known?.diagnosis.cause ?? 'unknown', step.lastWord, id);
    }
    job.show({ kind: 'recovering', reportId: id, action: step.action });
    tokensToClear = TOKENS_THAT_CLEAR[diagnosis.cause] ?? 1;
    const isPassing = atMs - parts.wokeAtMs <= AFTER_WAKING_MS || wasCrowdedOut(crash, run.attempt?.plan);
    if (step.remember && !isPassing) {
      lasting.push({ before: run.restrictions, after: step.restrictions, action: step.action });
    }
    run.restrictions = step.restrictions;
  }

  function succeeded(): void {
    close({ outcome: 'recovered', finalPlan: run.attempt && viewPlan(run.attempt.plan) });
    for (const remedy of lasting.splice(0)) rememberRemedy(parts.lessons, run, remedy);
  }

  return {
    crashed,
    succeeded,
    isUnderWay: () => report !== null,
    progressed(tokens) {
      tokensToClear -= tokens;
      if (tried.length === 0 || tokensToClear > 0) return;
      tried = [];
      succeeded();
    },
    abandoned: (failure) =>
      close(failure ? { outcome: 'failed', lastWord: failure.message } : { outcome: 'cancelled' }),
  };
}
