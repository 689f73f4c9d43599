import { cpus } from 'node:os';
import { describeCrash } from '../contract/crash-words.ts';
import { BACKEND_NAMES, type Gpu, type GpuBackend, type Hardware } from '../contract/hardware.ts';
import type { LoadSettings } from '../contract/plan.ts';
import type { Core } from '../core.ts';
import type { Restrictions } from '../planner/restrictions.ts';
import { diagnose } from '../recovery/diagnose.ts';
import { openEngine, type OpenHost } from './open-engine.ts';
import { countUsableCores } from './system/cores.ts';
import { readSystemMemory } from './system/memory.ts';
import { Crash, startWatchedHost, type WatchedHost } from './watched-host.ts';

/** Starting a driver compiles nothing, so a probe that takes this long is stuck. */
const PROBE_DEADLINE_MS = 45_000;

export interface Probe {
  hardware: Hardware;
  /** The process that found a GPU, still running: loading in it saves starting the driver twice. */
  open: OpenHost | null;
  /** A process that was started and never asked to open a backend. */
  unused: WatchedHost | null;
}

export interface Prober {
  /** The caller ends or uses the processes in the result. */
  probe(settings: LoadSettings, restrictions: Restrictions, signal?: AbortSignal): Promise<Probe>;
  hardware(settings: LoadSettings, restrictions: Restrictions, signal?: AbortSignal): Promise<Hardware>;
  /** Gives the backends that failed or had no GPU another chance. */
  reset(): void;
  notices(): string[];
}

export function createProber(core: Core): Prober {
  let cores: Promise<number> | undefined;
  let installed: GpuBackend[] | undefined;
  /** Asking these again before every load would cost a process each, or a whole hang. */
  const useless = new Map<GpuBackend, { gpus: Gpu[]; failure?: string }>();

  async function probe(settings: LoadSettings, restrictions: Restrictions, signal?: AbortSignal): Promise<Probe> {
    const usableCores = await (cores ??= countUsableCores());
    const { switches = {}, excludedBackends = [], cpuOnly } = restrictions;
    const wanted = settings.backend ?? 'auto';
    const wantsGpu = wanted !== 'cpu' && !cpuOnly;
    // Read before a model process is there to count against it.
    const memory = await readSystemMemory();

    let unused: WatchedHost | null = null;
    if (wantsGpu && !installed) {
      unused = startWatchedHost(core, switches);
      installed = await unused.call('probe', (calls) => calls.backends(core.runtime.engine.folder), { signal });
    }
    const backends = (wantsGpu ? (installed ?? []) : []).filter(
      (backend) => (wanted === 'auto' || wanted === backend) && !excludedBackends.includes(backend),
    );

    let open: OpenHost | null = null;
    for (const backend of backends) {
      if (wanted === 'auto' && useless.has(backend)) continue;
      const host = unused ?? startWatchedHost(core, switches);
      unused = null;
      open = await findGpus(
        host,
        { backend, switches, threads: settings.threads ?? usableCores },
        wanted === backend,
        signal,
      );
      if (open) break;
    }

    const passedOver = backends.map((backend) => ({ backend, ...useless.get(backend) }));
    const hardware: Hardware = {
      platform: process.platform,
      arch: process.arch,
      cpuName: cpus()[0]?.model.trim() ?? process.arch,
      usableCores,
      ramTotalBytes: memory.totalBytes,
      ramAvailableBytes: memory.availableBytes,
      gpus: [...(open?.opened.gpus ?? []), ...passedOver.flatMap(({ gpus = [] }) => gpus)],
      failedProbes: passedOver.flatMap(({ backend, failure }) => (failure ? [{ backend, message: failure }] : [])),
    };
    return { hardware, open, unused };
  }

  async function findGpus(
    host: WatchedHost,
    choice: OpenHost['choice'] & { backend: GpuBackend },
    takesSoftware: boolean,
    signal?: AbortSignal,
  ): Promise<OpenHost | null> {
    const deadline = setTimeout(() => void host.condemn('stopped-by-watchdog'), PROBE_DEADLINE_MS);
    try {
      const open = await openEngine(core, choice, signal, host);
      const { gpus } = open.opened;
      useless.delete(choice.backend);
      if (gpus.some((gpu) => takesSoftware || !gpu.isSoftware)) return open;
      useless.set(choice.backend, { gpus });
      await host.end();
    } catch (error) {
      if (!(error instanceof Crash)) throw error;
      useless.set(choice.backend, {
        gpus: [],
        failure: describeCrash(error.facts, diagnose(error.facts).cause).happened,
      });
    } finally {
      clearTimeout(deadline);
    }
    return null;
  }

  return {
    probe,
    async hardware(settings, restrictions, signal) {
      const { hardware, open, unused } = await probe(settings, restrictions, signal);
      await (open?.host ?? unused)?.end();
      return hardware;
    },
    reset() {
      installed = undefined;
      useless.clear();
    },
    notices: () =>
      [...useless].flatMap(([backend, { failure }]) =>
        failure ? [`Headroom could not use the GPU through ${BACKEND_NAMES[backend]}. ${failure}`] : [],
      ),
  };
}
