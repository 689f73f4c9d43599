import { stat } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import type { OpenedEngine } from '../../native/protocol/calls.ts';
import type { AnswerOptions } from '../contract/answer.ts';
import type { EngineState } from '../contract/engine.ts';
import { toFailure } from '../contract/errors.ts';
import { createChanges, type Observable } from '../contract/observable.ts';
import type { LoadSettings } from '../contract/plan.ts';
import type { ModelFile } from '../models/gguf/header.ts';
import { readModelFile } from '../models/gguf/model-file.ts';
import type { ModelChoice } from './engine-api.ts';
import type { Job } from './job.ts';
import { endProcess, type Loaded, type ModelRun, newRun } from './model-run.ts';
import { engineNotice } from './open-engine.ts';
import type { Parts } from './parts.ts';
import { createQueue, type Queue } from './queue.ts';
import { GaveUp } from './recoverer.ts';
import { spillNotice } from './spill.ts';
import { createSupervisor, loadedState, type Supervisor } from './supervisor.ts';

/** A process that stayed up this long was not failing to start, even if nobody asked it anything. */
const SOUND_AFTER_MS = 60_000;

export interface Activity {
  /** The model that `state` is about. */
  path: string | null;
  state: EngineState;
  notices: string[];
}

export interface WorkOptions extends AnswerOptions {
  /** Throws if the file is of the wrong kind, before the loaded model is given up for it. */
  accept?: (file: ModelFile) => void;
}

/** Holds the one model run there is, and gives work its turn with it. */
export interface Owner extends Observable<Activity> {
  queue: Queue;
  run(): ModelRun | null;
  withModel<T>(
    choice: ModelChoice,
    options: WorkOptions,
    work: (supervisor: Supervisor, job: Job) => Promise<T>,
  ): Promise<T>;
  /** Ends the run, ahead of all waiting work, if `condition` holds for it by then. */
  unloadIf(condition: (run: ModelRun) => boolean | Promise<boolean>): Promise<void>;
  restartIdleClock(): void;
  close(): Promise<void>;
}

export interface OwnerSettings {
  load(): LoadSettings;
  idleMinutes(): number | null;
}

export function createOwner(parts: Parts, saved: OwnerSettings): Owner {
  const queue = createQueue();
  const changes = createChanges();
  /** "Load anyway" holds for later questions too. */
  const forcedPaths = new Set<string>();
  let current: { supervisor: Supervisor; fileVersion: string | null; watched: Loaded | null } | null = null;
  let shown: Omit<Activity, 'notices'> = { path: null, state: { kind: 'idle' } };
  let opened: OpenedEngine | undefined;
  let idleTimer: NodeJS.Timeout | undefined;

  function show(path: string | null, state: EngineState): void {
    shown = { path, state };
    changes.notify();
  }

  async function endRun(): Promise<void> {
    const run = current?.supervisor.run;
    current = null;
    if (run) await endProcess(run);
  }

  async function supervisorFor(choice: ModelChoice, accept: WorkOptions['accept']): Promise<Supervisor> {
    const { path } = choice;
    if (choice.force) forcedPaths.add(path);
    const force = forcedPaths.has(path);
    const settings = mergeSettings(saved.load(), choice.settings);
    const fileVersion = await versionOf(path);

    const run = current?.supervisor.run;
    // A loaded model goes on working after its file has gone.
    const isSameFile = run?.path === path && (fileVersion ? fileVersion === current?.fileVersion : run.loaded !== null);
    const file = isSameFile ? run.file : await readModelFile(path);
    accept?.(file);
    if (current && isSameFile && run.force === force && isDeepStrictEqual(run.settings, settings))
      return current.supervisor;

    await endRun();
    current = {
      supervisor: createSupervisor(parts, newRun({ path, file, settings, force })),
      fileVersion,
      watched: null,
    };
    return current.supervisor;
  }

  const withModel: Owner['withModel'] = (choice, { signal, onEvent, accept }, work) =>
    queue.add(
      async (jobSignal) => {
        clearTimeout(idleTimer);
        const job: Job = {
          signal: jobSignal,
          emit: (event) => onEvent?.(event),
          show: (state) => show(choice.path, state),
          opened: (engine) => void (opened = engine),
        };
        let failed: EngineState | undefined;
        try {
          return await work(await supervisorFor(choice, accept), job);
        } catch (error) {
          const reportId = error instanceof GaveUp ? error.reportId : null;
          if (!jobSignal.aborted) failed = { kind: 'failed', failure: toFailure(error), reportId };
          throw error;
        } finally {
          settle(choice, failed);
        }
      },
      { signal },
    );

  /** Shows what a piece of work left behind. A run without a process starts afresh next time. */
  function settle(choice: ModelChoice, failed: EngineState | undefined): void {
    const run = current?.supervisor.run;
    if (!current || !run?.loaded) {
      current = null;
      return show(choice.path, failed ?? { kind: 'idle' });
    }
    show(run.path, loadedState(run, run.loaded, 'ready'));
    if (current.watched !== run.loaded) reviveOnExit(current.supervisor, (current.watched = run.loaded));
    restartIdleClock();
  }

  function restartIdleClock(): void {
    clearTimeout(idleTimer);
    const minutes = saved.idleMinutes();
    if (!minutes || shown.state.kind !== 'ready') return;
    idleTimer = setTimeout(() => void unloadIf(() => true).catch(() => {}), minutes * 60_000).unref();
  }

  /** A process that dies between two questions is a crash like any other. */
  function reviveOnExit(supervisor: Supervisor, loaded: Loaded): void {
    const { run } = supervisor;
    const loadedAtMs = Date.now();
    void loaded.host.exited.then(async () => {
      // Work that needs the process meets the crash itself.
      await queue.onIdle();
      if (run.loaded !== loaded) return;
      if (Date.now() - loadedAtMs > SOUND_AFTER_MS) supervisor.progressed(Infinity);
      // A failure shows in the state.
      await withModel(run, {}, (next, job) => next.persist(job, () => next.turn(job))).catch(() => {});
    });
  }

  const unloadIf: Owner['unloadIf'] = (condition) =>
    queue.add(
      async () => {
        if (!current || !(await condition(current.supervisor.run))) return;
        await endRun();
        show(null, { kind: 'idle' });
      },
      { first: true },
    );

  return {
    queue,
    withModel,
    unloadIf,
    restartIdleClock,
    subscribe: changes.subscribe,
    run: () => current?.supervisor.run ?? null,
    get() {
      const notices = [
        engineNotice(parts.core.runtime.engine, opened),
        spillNotice(current?.supervisor.run ?? null),
        ...parts.prober.notices(),
      ];
      return { ...shown, notices: notices.filter((notice) => notice !== null) };
    },
    async close() {
      clearTimeout(idleTimer);
      const closed = queue.close();
      await endRun();
      await closed;
      await endRun();
    },
  };
}

export function mergeSettings(saved: LoadSettings, given: LoadSettings = {}): LoadSettings {
  return Object.fromEntries([saved, given].flatMap(Object.entries).filter(([, value]) => value !== undefined));
}

function versionOf(path: string): Promise<string | null> {
  return stat(path).then(
    ({ size, mtimeMs }) => `${size} ${mtimeMs}`,
    () => null,
  );
}
