import type { Hardware } from '../contract/hardware.ts';
import type { PlanInput } from '../planner/types.ts';
import { openEngine } from './open-engine.ts';
import type { Parts } from './parts.ts';
import { Crash } from './watched-host.ts';

type Bandwidth = PlanInput['bandwidth'];

function inputsOf({ cpuName, usableCores, gpus }: Hardware): unknown {
  return ['bandwidth', cpuName, usableCores, gpus.filter((gpu) => !gpu.isSoftware).map((gpu) => gpu.name)];
}

export function knownBandwidth({ measurements }: Parts, hardware: Hardware): Bandwidth {
  return measurements.find<Bandwidth | null>(inputsOf(hardware)) ?? undefined;
}

/** Measures once for each computer, in a process of its own, so that its buffers are no part of a model's peak. */
export async function measureBandwidth(parts: Parts, hardware: Hardware, signal: AbortSignal): Promise<void> {
  const gpu = hardware.gpus.find(({ isSoftware }) => !isSoftware);
  const choice = { backend: gpu?.backend ?? 'cpu', switches: {}, threads: hardware.usableCores } as const;
  const remember = (measure: () => Promise<unknown>): Promise<unknown> =>
    parts.measurements.findOrMeasure(inputsOf(hardware), measure);
  try {
    await remember(async () => {
      const { host } = await openEngine(parts.core, choice, signal);
      return host.call('warmup', (calls) => calls.measureBandwidth(), { guard: {}, signal }).finally(host.end);
    });
  } catch (error) {
    if (!(error instanceof Crash)) throw error;
    // Only the expected speed depends on it, so a measurement that fails by itself is not tried again.
    if (!error.isBlameless) await remember(async () => null);
  }
}
