import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { AnswerEvent } from '../../contract/answer.ts';
import type { Cause, CrashAttempt, CrashReport, Diagnosis } from '../../contract/crashes.ts';
import { HeadroomError } from '../../contract/errors.ts';
import type { Hardware } from '../../contract/hardware.ts';
import { planModel } from '../../planner/plan.ts';
import type { Restrictions } from '../../planner/restrictions.ts';
import { withoutStateBytes } from '../../planner/states.ts';
import type { Plan, Tuning } from '../../planner/types.ts';
import { viewPlan } from '../../planner/view.ts';
import { diagnose } from '../../recovery/diagnose.ts';
import { nextRemedy, type NextRemedy } from '../../recovery/ladder.ts';
import type { Crash } from '../process/watched-host.ts';
import type { Resources } from '../resources.ts';
import { type Remedy, wasCrowdedOut, withRemedy } from './cure.ts';
import type { Job } from './job.ts';
import { type Knowledge, type ModelSpec, NO_KNOWLEDGE, type PlannedRoom } from './planning.ts';

/** A driver can stay broken for a while after sleep, which says nothing about the model. */
const AFTER_WAKING_MS = 5 * 60_000;
/** A faulty GPU may manage a few tokens each time. That is no reason to offer it the same remedy again. */
const TOKENS_THAT_CLEAR: Partial<Record<Cause, number>> = {
  'gpu-kernel-fault': 32,
  'gpu-device-lost': 32,
  'gpu-out-of-memory': 32,
};
/** A job that met this many crashes without getting further may be their cause. */
const CRASHES_TO_ISOLATE = 2;
const RESTARTING = 'Started the model again. It was only reading ahead, so nothing was changed.';
const ISOLATING = 'Started the model again, and ran the interrupted requests one at a time.';

/** The ladder ended. */
export class GaveUp extends HeadroomError {
  readonly reportId: string;

  constructor(cause: Cause, lastWord: string, reportId: string) {
    super(cause, lastWord);
    this.reportId = reportId;
  }
}

export interface Verdict {
  event: Extract<AnswerEvent, { type: 'crash' }>;
  gaveUp: GaveUp | null;
}

/** One model's way up the remedy ladder, its crash reports, and what is remembered of both. */
export class Recovery {
  readonly #resources: Resources;
  readonly #spec: ModelSpec;
  #knowledge = NO_KNOWLEDGE;
  /** The plan being tried, which a crash is blamed on. */
  #planned: PlannedRoom | null = null;
  #report: CrashReport | null = null;
  #tried: string[] = [];
  /** Remedies that no work has succeeded under yet. */
  #unproven: (Remedy & { isLasting: boolean })[] = [];
  /** How often each job was interrupted since it last got further. */
  readonly #suspects = new Map<Job, number>();
  #tokensToClear = 0;

  constructor(resources: Resources, spec: ModelSpec) {
    this.#resources = resources;
    this.#spec = spec;
  }

  get knowledge(): Knowledge {
    return this.#knowledge;
  }

  recalled(knowledge: Knowledge): void {
    this.#knowledge = knowledge;
  }

  trying(planned: PlannedRoom | null): void {
    this.#planned = planned;
  }

  /** Takes over the restrictions of a load that never ended. */
  resumeFrom(restrictions: Restrictions): void {
    this.#restrict(restrictions);
  }

  isSuspect(job: Job): boolean {
    return this.#suspects.has(job);
  }

  mustRunAlone(job: Job): boolean {
    return (this.#suspects.get(job) ?? 0) >= CRASHES_TO_ISOLATE;
  }

  /** One step of the ladder, however many jobs the crash interrupted. */
  async crashed(crash: Crash, interrupted: Job[] | 'read-ahead', signal: AbortSignal): Promise<Verdict> {
    const { facts, memory } = crash;
    const atMs = Date.now();
    const diagnosis = diagnose(facts);
    const jobs = interrupted === 'read-ahead' ? [] : interrupted;
    for (const job of jobs) this.#suspects.set(job, (this.#suspects.get(job) ?? 0) + 1);
    // No work would prove a remedy. If the fault is real, the question meets it too.
    const next =
      interrupted === 'read-ahead'
        ? this.#unchanged('restart', RESTARTING)
        : this.#choose(crash, diagnosis, await this.#hardwareAfter(diagnosis, signal), jobs);
    const action = next.kind === 'retry' ? next.action : null;
    const plan = this.#planned && viewPlan(this.#planned.plan);
    const { id, attempts } = this.#record({ atMs, facts, diagnosis, plan, action, memory });
    const event = { type: 'crash', reportId: id, diagnosis, action } as const;

    if (next.kind === 'stop') {
      this.#abandon({ outcome: 'failed', lastWord: next.lastWord });
      const known = attempts.findLast((attempt) => attempt.diagnosis.cause !== 'unknown');
      return { event, gaveUp: new GaveUp(known?.diagnosis.cause ?? 'unknown', next.lastWord, id) };
    }
    this.#tokensToClear = TOKENS_THAT_CLEAR[diagnosis.cause] ?? 1;
    const isPassing = atMs - this.#resources.wokeAtMs() <= AFTER_WAKING_MS || wasCrowdedOut(crash, this.#planned?.plan);
    const remedy = { before: this.#knowledge.restrictions, after: next.restrictions, action: next.action };
    this.#unproven.push({ ...remedy, isLasting: next.remember && !isPassing });
    this.#restrict(next.restrictions);
    return { event, gaveUp: null };
  }

  /** Progress resets the ladder, once every interrupted job has made some. Finished work counts as `Infinity`. */
  progressed(tokens: number, job?: Job): void {
    if (tokens === 0) return;
    if (job) this.#suspects.delete(job);
    this.#tokensToClear -= tokens;
    this.#resetIfCleared();
  }

  /** A job has its result, or has failed for a reason other than a crash. */
  jobEnded(job: Job, ending: { failure?: unknown; isLast: boolean }): void {
    const wasIsolated = this.mustRunAlone(job);
    this.#suspects.delete(job);
    const { failure, isLast } = ending;
    if (this.#suspects.size > 0) return;
    if (!failure && !job.signal.aborted) return this.#succeed();
    // The remedies were for this job's sake, or nobody is left to prove them.
    if (!wasIsolated && (!isLast || this.#tokensToClear <= 0)) return this.#resetIfCleared();
    const isExplained = failure instanceof HeadroomError && !job.signal.aborted;
    this.#abandon(isExplained ? { outcome: 'failed', lastWord: failure.message } : { outcome: 'cancelled' });
  }

  /** Until the model is unloaded. Undefined lifts it. */
  limitVram(maxVramBytes: number | undefined): void {
    const { maxVramBytes: _earlier, ...others } = this.#knowledge.restrictions;
    this.#restrict(maxVramBytes === undefined ? others : { ...others, maxVramBytes });
  }

  rememberVramLimit(maxVramBytes: number, action: string): void {
    this.#remember({ before: {}, after: { maxVramBytes }, action });
  }

  tuned(tuning: Tuning): void {
    const { scope } = this.#knowledge;
    this.#knowledge = { ...this.#knowledge, tuning };
    if (scope) this.#resources.learned.remember(scope, 'tuning', tuning);
  }

  #choose(crash: Crash, diagnosis: Diagnosis, hardware: Hardware | null, interrupted: Job[]): NextRemedy {
    const isShared = interrupted.length > 1;
    if (!isShared || !interrupted.some((job) => this.mustRunAlone(job))) {
      const next = this.#climb(crash, diagnosis, hardware);
      if (next.kind === 'retry' || !isShared) return next;
    }
    // One of them may be to blame, and the others must neither fail nor run slower for it.
    for (const job of interrupted) if (this.isSuspect(job)) this.#suspects.set(job, CRASHES_TO_ISOLATE);
    return this.#unchanged('one-at-a-time', ISOLATING);
  }

  #unchanged(remedy: string, action: string): NextRemedy {
    return { kind: 'retry', remedy, restrictions: this.#knowledge.restrictions, action, remember: false };
  }

  #climb({ facts }: Crash, diagnosis: Diagnosis, hardware: Hardware | null): NextRemedy {
    const { restrictions } = this.#knowledge;
    const planned = this.#planned;
    const situation = { facts, diagnosis, hardware, restrictions, plan: planned?.plan ?? null };
    for (;;) {
      const next = nextRemedy({ ...situation, tried: this.#tried, forced: !!planned?.plan.forced });
      if (next.kind === 'stop') return next;
      this.#tried = [...this.#tried, next.remedy];
      if (!planned || next.restrictions === restrictions || givesAnotherPlan(planned, next.restrictions)) return next;
    }
  }

  /** Only a fresh look shows whether another program took the GPU's memory after the plan was made. */
  async #hardwareAfter({ cause }: Diagnosis, signal: AbortSignal): Promise<Hardware | null> {
    const before = this.#planned?.input.hardware ?? null;
    if (cause !== 'gpu-out-of-memory') return before;
    const { prober } = this.#resources;
    return prober.hardware(this.#spec.settings, this.#knowledge.restrictions, signal).catch(() => before);
  }

  #restrict(restrictions: Restrictions): void {
    this.#knowledge = { ...this.#knowledge, restrictions };
  }

  #remember(remedy: Remedy): void {
    const { scope } = this.#knowledge;
    const cure = withRemedy(this.#knowledge.cure, remedy, this.#spec.settings);
    this.#knowledge = { ...this.#knowledge, cure };
    if (scope) this.#resources.learned.remember(scope, 'cure', cure);
  }

  #resetIfCleared(): void {
    if (this.#suspects.size > 0 || this.#tokensToClear > 0) return;
    this.#tried = [];
    this.#succeed();
  }

  #succeed(): void {
    if (this.#report) this.#close({ outcome: 'recovered', finalPlan: this.#planned && viewPlan(this.#planned.plan) });
    for (const remedy of this.#unproven.splice(0)) if (remedy.isLasting) this.#remember(remedy);
  }

  /** Remedies that nothing has proven are taken back. */
  #abandon(ending: Partial<CrashReport>): void {
    const [first] = this.#unproven.splice(0);
    if (first) this.#restrict(first.before);
    this.#tried = [];
    this.#close(ending);
  }

  #record(attempt: CrashAttempt): CrashReport {
    const earlier = this.#report;
    this.#report = {
      id: earlier?.id ?? randomUUID(),
      modelName: this.#spec.file.name,
      attempts: [...(earlier?.attempts ?? []), attempt],
      outcome: 'recovering',
      finalPlan: null,
      lastWord: null,
      hardware: earlier?.hardware ?? this.#planned?.input.hardware ?? null,
      versions: this.#resources.core.runtime.versions,
    };
    this.#resources.reports.save(this.#report);
    return this.#report;
  }

  #close(ending: Partial<CrashReport>): void {
    const report = this.#report;
    this.#report = null;
    if (report) this.#resources.reports.save({ ...report, ...ending });
  }
}

/** A remedy is passed over if the model doesn't fit under it, or if it would be loaded just as before. */
function givesAnotherPlan({ plan, input, inputAlone }: PlannedRoom, restrictions: Restrictions): boolean {
  const next = planModel({ ...input, restrictions });
  if (!next.fits) return planModel({ ...inputAlone, restrictions }).fits;
  const asLoaded = ({ engineBackend, load, switches }: Plan): unknown => [
    engineBackend,
    withoutStateBytes(load),
    switches,
  ];
  return !isDeepStrictEqual(asLoaded(next.plan), asLoaded(plan));
}
