import type { HostCalls, HostEvent, JobId } from '../../../native/protocol/calls.ts';
import { wasEndedFromOutside } from '../../contract/crash-words.ts';
import type { CrashFacts, MemorySample, Observation, Phase } from '../../contract/crashes.ts';
import { HeadroomError } from '../../contract/errors.ts';
import type { Backend } from '../../contract/hardware.ts';
import type { Core } from '../../core.ts';
import { diagnose } from '../../recovery/diagnose.ts';
import { type HostExit, startHostProcess } from './host-process.ts';
import { type Guard, LAST_RESORT } from './guard.ts';
import { createMonitor } from './monitor.ts';
import { DEFAULT_PATIENCE_SECONDS } from './watchdog.ts';

/** The model process died, hung or returned an error. Either way it is gone. */
export class Crash extends Error {
  readonly facts: CrashFacts;
  readonly memory: MemorySample[];

  constructor(facts: CrashFacts, memory: MemorySample[]) {
    super('The model process crashed.');
    this.facts = facts;
    this.memory = memory;
  }

  /** Whether the process was ended by someone else or for want of memory, which says nothing about a driver. */
  get isBlameless(): boolean {
    const { facts } = this;
    return facts.observed === 'stopped-by-memory-guard' || wasEndedFromOutside(facts, diagnose(facts).cause);
  }
}

export const cancelled = (): HeadroomError => new HeadroomError('cancelled', 'Stopped before it was done.');

export interface CallOptions {
  guard?: Guard;
  onEvent?: (event: HostEvent) => void;
  /** Aborting ends the process. */
  signal?: AbortSignal;
}

/** A model process under the guard and the watchdog, whose every failure arrives as a `Crash`. */
export interface WatchedHost {
  pid: number;
  /** The one that it was asked to open, for the diagnosis. */
  backend: Backend;
  exited: Promise<HostExit>;
  call<T>(phase: Phase, run: (calls: HostCalls) => Promise<T>, options?: CallOptions): Promise<T>;
  /** Ends one job and leaves the process running. A failure is left to the job's own call. */
  stop(job: JobId): void;
  /** False from the moment that Headroom ends the process or sees it gone. */
  isAlive(): boolean;
  /** Why the process is gone, once it is: one `Crash` for all its calls, unless it was ended for no fault. */
  failure(): Promise<Error>;
  /** Ends the process for a fault that only Headroom can see. */
  condemn(observed: Observation): Promise<Error>;
  /** Ends the process for no fault of its own. A running call rejects as cancelled. */
  end(): Promise<void>;
  peakResidentBytes(): number;
}

const NO_EXIT: HostExit = { exitCode: null, signal: null };

export function startWatchedHost(core: Core, switches: Record<string, string>): WatchedHost {
  const host = startHostProcess(core, switches);
  const patienceMs = (Number(core.env.HEADROOM_HANG_SECONDS) || DEFAULT_PATIENCE_SECONDS) * 1000;
  const monitor = createMonitor(host, patienceMs, (observed) => void kill({ observed }));
  let phase: Phase = 'probe';
  let hasExited = false;
  /** Why Headroom ended the process, so that its own kill is never taken for someone else's. */
  let ending: { observed?: Observation; engineError?: string; cancelled?: true } | undefined;
  void host.exited.then(() => (hasExited = true));
  host.subscribe((event) => {
    if (event.type === 'warmup') phase = 'warmup';
  });

  async function kill(why: NonNullable<typeof ending>): Promise<void> {
    if (!hasExited) ending ??= why;
    await host.kill();
  }

  let explained: Promise<Error> | undefined;
  const failure = (): Promise<Error> => (explained ??= explainExit());

  async function explainExit(): Promise<Error> {
    const exit = await host.exited;
    if (ending?.cancelled) return cancelled();
    const { samples, wasHealthy } = await monitor.memory();
    const facts: CrashFacts = {
      platform: process.platform,
      backend: watched.backend,
      phase,
      ...(ending ? NO_EXIT : exit),
      log: [host.log().trimEnd(), ending?.engineError].filter(Boolean).join('\n'),
      observed: ending?.observed,
      memoryWasHealthy: wasHealthy,
    };
    return new Crash(facts, samples);
  }

  const end = (): Promise<void> => kill({ cancelled: true });

  async function call<T>(
    nextPhase: Phase,
    run: (calls: HostCalls) => Promise<T>,
    options: CallOptions = {},
  ): Promise<T> {
    const { guard = LAST_RESORT, onEvent = () => {}, signal } = options;
    if (!hasExited) phase = nextPhase;
    const unwatch = monitor.watch(guard);
    const unsubscribe = host.subscribe(onEvent);
    signal?.addEventListener('abort', end);
    try {
      if (signal?.aborted) await end();
      return await run(host.calls);
    } catch (error) {
      // A backend that has failed once stays broken, so a process that lives on is ended too.
      await kill({ engineError: (error as { message?: string }).message });
      throw await failure();
    } finally {
      signal?.removeEventListener('abort', end);
      unsubscribe();
      unwatch();
    }
  }

  const watched: WatchedHost = {
    pid: host.pid,
    backend: 'cpu',
    exited: host.exited,
    peakResidentBytes: monitor.peakResidentBytes,
    call,
    end,
    failure,
    stop: (job) => void host.calls.stop(job).catch(() => {}),
    isAlive: () => !hasExited && !ending,
    condemn: (observed) => kill({ observed }).then(failure),
  };
  return watched;
}
