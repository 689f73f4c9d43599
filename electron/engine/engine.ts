import * as z from 'zod';
import type { AnswerOptions, AnswerRequest, AnswerSummary } from '../contract/answer.ts';
import type { TuneResult } from '../contract/engine.ts';
import { HeadroomError } from '../contract/errors.ts';
import type { Hardware } from '../contract/hardware.ts';
import type { Observable } from '../contract/observable.ts';
import { type LoadSettings, loadSettingsSchema } from '../contract/plan.ts';
import type { Core } from '../core.ts';
import type { ModelFile } from '../models/gguf/header.ts';
import { requireChatModel, requireUsableModel } from '../models/gguf/kind.ts';
import { readModelFile } from '../models/gguf/model-file.ts';
import { viewPlan } from '../planner/view.ts';
import { withLock } from '../../native/lock.ts';
import { type Preference, preference } from '../store/preference.ts';
import { checkAnswer } from './answer-check.ts';
import { largestContext, resumableAnswer } from './answering.ts';
import { knownBandwidth, measureBandwidth } from './bandwidth.ts';
import type { EngineApi, ModelChoice } from './engine-api.ts';
import { endProcess, type ModelRun } from './model-run.ts';
import { type Activity, createOwner } from './owner.ts';
import { createParts } from './parts.ts';
import { planRun } from './planning.ts';
import { noteSpill } from './spill.ts';
import { tune } from './tuning.ts';
import { describeSetup } from './stored/lessons.ts';
import type { Reports } from './stored/reports.ts';

/** A stop reaches the caller by then, even if the model process needs longer to finish its batch. */
const STOP_WITHIN_MS = 400;
const HARDWARE_FRESH_MS = 10_000;

export interface Engine extends EngineApi {
  activity: Observable<Activity>;
  reports: Omit<Reports, 'save'>;
  settings: Preference<LoadSettings>;
  idleMinutes: Preference<number | null>;
  /** Measures this computer's memory bandwidth for the expected speeds, once in each of the first launches. */
  calibrate(signal?: AbortSignal): Promise<void>;
  tune(model: ModelChoice, report: (result: TuneResult) => void, signal?: AbortSignal): Promise<void>;
  /** Drops the model's remembered cure, and unloads it. */
  forgetCure(path: string): Promise<void>;
  /** After sleep the GPU may be gone, back or broken. */
  wake(): void;
  close(): Promise<void>;
}

export function createEngine(core: Core): Engine {
  const parts = createParts(core);
  const settings = preference(core.db, 'engine.settings', loadSettingsSchema, {});
  const idleMinutes = preference(core.db, 'engine.idleMinutes', z.number().nullable(), null);
  const owner = createOwner(parts, { load: settings.get, idleMinutes: idleMinutes.get });
  const closing = new AbortController();
  let probed: { atMs: number; backend: string | undefined; hardware: Promise<Hardware> } | undefined;

  function hardware(): Promise<Hardware> {
    const beforeLoad = owner.run()?.attempt?.input.hardware;
    if (beforeLoad) return Promise.resolve(beforeLoad);
    const { backend } = settings.get();
    if (!probed || probed.backend !== backend || Date.now() - probed.atMs > HARDWARE_FRESH_MS) {
      probed = { atMs: Date.now(), backend, hardware: parts.prober.hardware({ backend }, {}, closing.signal) };
    }
    return probed.hardware;
  }

  function calibrate(signal?: AbortSignal): Promise<void> {
    return owner.queue.add(async (turn) => measureBandwidth(parts, await hardware(), turn), { signal });
  }

  async function answer(
    model: ModelChoice,
    request: AnswerRequest,
    options: AnswerOptions = {},
  ): Promise<AnswerSummary> {
    const { signal, onEvent } = options;
    const resumable = resumableAnswer(request);
    const overdue = Promise.withResolvers<AnswerSummary>();
    const startClock = (): void => void setTimeout(() => overdue.resolve(resumable.stopped()), STOP_WITHIN_MS).unref();
    signal?.addEventListener('abort', startClock);
    try {
      const work: AnswerOptions = { signal, onEvent: (event) => signal?.aborted || onEvent?.(event) };
      const answered = owner.withModel(model, { ...work, accept: requireChatModel }, async (supervisor, job) => {
        const summary = await resumable.run(supervisor, job);
        noteSpill(parts, supervisor.run, summary);
        return summary;
      });
      return await Promise.race([answered, overdue.promise]);
    } catch (error) {
      if (error instanceof HeadroomError && error.cause === 'cancelled') return resumable.stopped();
      throw error;
    } finally {
      signal?.removeEventListener('abort', startClock);
    }
  }

  async function unload(path?: string): Promise<void> {
    const isMeant = (run: ModelRun | null): boolean => path === undefined || run?.path === path;
    if (isMeant(owner.run())) owner.queue.abortRunning();
    await owner.unloadIf(isMeant);
  }

  /** Whether the plan still suits the computer: its GPUs are the same, and no passing trouble holds it back. */
  async function suitsAfterWaking(run: ModelRun): Promise<boolean> {
    if (JSON.stringify(run.restrictions) !== JSON.stringify(run.cure?.restrictions ?? {})) return false;
    const found = await parts.prober.hardware(run.settings, {}, closing.signal);
    return describeSetup(found, core.runtime.engine.id) === run.scope?.setup;
  }

  return {
    activity: owner,
    reports: parts.reports,
    settings,
    idleMinutes: {
      get: idleMinutes.get,
      set(minutes) {
        idleMinutes.set(minutes);
        owner.restartIdleClock();
      },
    },
    answer,
    unload,
    calibrate,

    plan: (model, options = {}) =>
      owner.withModel(model, { ...options, accept: requireUsableModel }, async ({ run, persist }, job) => {
        await endProcess(run);
        const planned = () => withLock(core.home, 'load', () => planRun(parts, run, job.signal), job.signal);
        const { open, plan } = await persist(job, planned);
        job.opened(open.opened);
        await open.host.end();
        return viewPlan(plan);
      }),

    async planningInput() {
      const found = await hardware();
      // A model at work would spoil the measurement.
      if (owner.queue.isIdle()) await calibrate();
      const bandwidth = knownBandwidth(parts, found);
      return {
        hardware: found,
        engine: core.runtime.engine.manifest,
        settings: settings.get(),
        restrictions: {},
        bandwidth,
      };
    },

    async load(model, options) {
      await owner.withModel(model, { ...options, accept: requireChatModel }, ({ persist, turn }, job) =>
        persist(job, () => turn(job)),
      );
    },

    embed: (model, texts, options) =>
      owner.withModel(
        model,
        { ...options, accept: requireEmbeddingModel },
        async ({ persist, turn, progressed }, job) => {
          const result = await persist(job, async () => (await turn(job)).call((calls) => calls.embed(0, texts)));
          progressed(Infinity);
          return result;
        },
      ),

    async countTokens(model, texts) {
      // Counting needs no turn, so an attachment gets its size while an answer is being written.
      const run = owner.run();
      if (run?.path === model.path && run.loaded) {
        const { loaded } = run;
        const tokens = await loaded.host.calls.countTokens(texts).catch(() => null);
        if (tokens) return { tokens, maxContextSize: largestContext(loaded) };
      }
      return owner.withModel(model, { accept: requireChatModel }, ({ persist, turn }, job) =>
        persist(job, async () => {
          const loaded = await turn(job);
          return {
            tokens: await loaded.call((calls) => calls.countTokens(texts)),
            maxContextSize: largestContext(loaded),
          };
        }),
      );
    },

    checkAnswer: (model, request, options) =>
      owner.withModel(model, { ...options, accept: requireChatModel }, (supervisor, job) =>
        checkAnswer(parts, supervisor, job, request),
      ),

    tune: (model, report, signal) =>
      owner.withModel(model, { signal, accept: requireChatModel }, (supervisor, job) =>
        tune(parts, supervisor, job, report),
      ),

    async forgetCure(path) {
      parts.lessons.forget((await readModelFile(path)).fingerprint, 'cure');
      parts.prober.reset();
      await owner.unloadIf((run) => run.path === path);
    },

    wake() {
      parts.wokeAtMs = Date.now();
      parts.prober.reset();
      probed = undefined;
      // The next question loads the model again, and meets any failure itself.
      owner.unloadIf(async (run) => !(await suitsAfterWaking(run))).catch(() => {});
    },

    close() {
      closing.abort();
      return owner.close();
    },
  };
}

function requireEmbeddingModel({ name, kind }: ModelFile): void {
  if (kind !== 'embedding') throw new HeadroomError('invalid-input', `“${name}” is not an embedding model.`);
}
