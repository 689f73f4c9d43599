import type { Hardware } from '../contract/hardware.ts';
import type { Bandwidth } from '../planner/types.ts';
import { openEngine } from './open-engine.ts';
import type { Parts } from './parts.ts';
import { Crash } from './watched-host.ts';

/** A busy computer measures far too low, so the first few launches each measure, and the best counts. */
const LAUNCHES = 3;

function slotsOf({ cpuName, usableCores, gpus }: Hardware): unknown[] {
  const names = gpus.filter((gpu) => !gpu.isSoftware).map((gpu) => gpu.name);
  return Array.from({ length: LAUNCHES }, (_, launch) => ['bandwidth', launch, cpuName, usableCores, names]);
}

export function knownBandwidth({ measurements }: Parts, hardware: Hardware): Bandwidth | undefined {
  const measured = slotsOf(hardware).flatMap((slot) => measurements.find<Bandwidth | null>(slot) ?? []);
  if (measured.length === 0) return undefined;
  const best = (memory: keyof Bandwidth): number => Math.max(...measured.map((each) => each[memory] ?? 0));
  return { ram: best('ram'), vram: best('vram') || null };
}

/** Measures in a process of its own, so that its buffers are no part of a model's peak. */
export async function measureBandwidth(parts: Parts, hardware: Hardware, signal: AbortSignal): Promise<void> {
  const { core, measurements } = parts;
  const slot = slotsOf(hardware).find((each) => measurements.find(each) === undefined);
  if (!slot || parts.hasMeasuredBandwidth) return;
  const gpu = hardware.gpus.find(({ isSoftware }) => !isSoftware);
  const choice = { backend: gpu?.backend ?? 'cpu', switches: {}, threads: hardware.usableCores } as const;
  try {
    await measurements.findOrMeasure(slot, async () => {
      const { host } = await openEngine(core, choice, signal);
      return host.call('warmup', (calls) => calls.measureBandwidth(), { guard: {}, signal }).finally(host.end);
    });
  } catch (error) {
    if (!(error instanceof Crash)) throw error;
    // Only the expected speed depends on it, so a measurement that fails by itself uses up its turn.
    if (!error.isBlameless) await measurements.findOrMeasure(slot, async () => null);
  }
  parts.hasMeasuredBandwidth = true;
}
