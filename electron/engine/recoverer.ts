import { randomUUID } from 'node:crypto';
import type { Cause, CrashAttempt, CrashReport, Diagnosis } from '../contract/crashes.ts';
import { HeadroomError } from '../contract/errors.ts';
import { tellingCrash } from '../contract/crash-words.ts';
import type { Hardware } from '../contract/hardware.ts';
import { planModel } from '../planner/plan.ts';
import { viewPlan } from '../planner/view.ts';
import { diagnose } from '../recovery/diagnose.ts';
import { nextStep, type Step } from '../recovery/ladder.ts';
import type { Job } from './job.ts';
import type { ModelRun } from './model-run.ts';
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
  /** Real progress resets the ladder. */
  progressed(tokens: number): void;
  /** The work succeeded: the report is closed, and the remedies that it took are remembered. */
  succeeded(): void;
  /** The work ended before a remedy could prove itself. Returns the id of the report that was open. */
  abandoned(failure?: HeadroomError): string | null;
}

/** Keeps the run's restrictions for later runs of this model on this setup. */
export function rememberCure({ lessons }: Parts, run: ModelRun, actions: string[]): void {
  const { restrictions, settings, scope, cure } = run;
  run.cure = { restrictions, settings, actions: [...new Set([...(cure?.actions ?? []), ...actions])] };
  if (scope) lessons.remember(scope, 'cure', run.cure);
}

export function createRecoverer(parts: Parts, run: ModelRun): Recoverer {
  let report: CrashReport | null = null;
  let tried: string[] = [];
  let lastingActions: string[] = [];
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
      if (!attempt || planModel({ ...attempt.input, restrictions: step.restrictions }).fits) return step;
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

  function close(ending: Partial<CrashReport>): string | null {
    const id = report?.id ?? null;
    if (report) parts.reports.save({ ...report, ...ending });
    report = null;
    return id;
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
      throw new GaveUp((tellingCrash(attempts)?.diagnosis ?? diagnosis).cause, step.lastWord, id);
    }
    job.show({ kind: 'recovering', reportId: id, action: step.action });
    run.restrictions = step.restrictions;
    tokensToClear = TOKENS_THAT_CLEAR[diagnosis.cause] ?? 1;
    if (step.remember && atMs - parts.wokeAtMs > AFTER_WAKING_MS) lastingActions.push(step.action);
  }

  function succeeded(): void {
    close({ outcome: 'recovered', finalPlan: run.attempt && viewPlan(run.attempt.plan) });
    if (lastingActions.length > 0) rememberCure(parts, run, lastingActions);
    lastingActions = [];
  }

  return {
    crashed,
    succeeded,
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
