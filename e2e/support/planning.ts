// Made-up computers and real models' headers, for the planner's tests.
import type { Gpu, Hardware } from '../../electron/contract/hardware.ts';
import { GIB } from '../../electron/contract/units.ts';
import type { GgufHeader, GgufValue } from '../../electron/models/gguf/header.ts';
import { costsFromHeader } from '../../electron/planner/costs.ts';
import { planModel } from '../../electron/planner/plan.ts';
import type { ModelCosts, Plan, PlanInput } from '../../electron/planner/types.ts';
import { assumeManifest, type EngineManifest, PATCHED_FEATURES, PINNED_VERSION } from '../../native/manifest.ts';
import { type Shape, shapeGguf } from './shapes.ts';

export const STOCK_ENGINE = assumeManifest(PINNED_VERSION, 'any');
export const OLD_ENGINE = assumeManifest('3.19.1', 'any');
export const PATCHED_ENGINE: EngineManifest = {
  ...STOCK_ENGINE,
  features: [...new Set([...PATCHED_FEATURES, 'serving-core' as const])],
  splitInputs: { limit: 128, grows: true },
};

const headers = new Map<Shape, GgufHeader>();

/** What reading that shape's file would give, without writing it. */
export function shapeHeader(shape: Shape): GgufHeader {
  if (headers.has(shape)) return headers.get(shape) as GgufHeader;
  const { metadata, tensors } = shapeGguf(shape);
  const settings = Object.entries(metadata).filter(([key]) => !key.startsWith('tokenizer.'));
  const header = {
    metadata: Object.fromEntries(
      settings.map(([key, value]) => [key, (typeof value === 'object' ? value.value : value) as GgufValue]),
    ),
    tensors: tensors.map(({ name, dims, type }) => {
      const values = dims.reduce((product, size) => product * size);
      return type === 'f32'
        ? { name, dims, type: 0, bytes: values * 4 }
        : { name, dims, type: 12, bytes: (values / 256) * 144 };
    }),
  };
  headers.set(shape, header);
  return header;
}

export const shapeCosts = (shape: Shape): ModelCosts => costsFromHeader(shapeHeader(shape));

export function card(freeGiB: number, traits: Partial<Gpu> = {}): Gpu {
  const freeBytes = Math.round(freeGiB * GIB);
  const usual = { sharesSystemMemory: false, isSoftware: false, drivesDisplay: false, driver: null };
  return { name: 'Card', backend: 'vulkan', index: 0, totalBytes: freeBytes, freeBytes, ...usual, ...traits };
}

export const integratedGpu = (freeGiB: number, traits?: Partial<Gpu>): Gpu =>
  card(freeGiB, { name: 'Integrated', sharesSystemMemory: true, ...traits });

export const softwareGpu = (): Gpu => integratedGpu(32, { name: 'llvmpipe', isSoftware: true });

export function computer(ramGiB: number, gpus: Gpu[] = [], traits: Partial<Hardware> = {}): Hardware {
  const ramAvailableBytes = Math.round(ramGiB * GIB);
  const ram = { ramTotalBytes: ramAvailableBytes + 2 * GIB, ramAvailableBytes };
  return { platform: 'linux', arch: 'x64', cpuName: 'CPU', usableCores: 6, ...ram, gpus, failedProbes: [], ...traits };
}

export function planInput(shape: Shape, hardware: Hardware, rest: Partial<PlanInput> = {}): PlanInput {
  return { costs: shapeCosts(shape), hardware, engine: PATCHED_ENGINE, settings: {}, restrictions: {}, ...rest };
}

/** Throws where the planner refuses. */
export function planOf(input: PlanInput): Plan {
  const result = planModel(input);
  if (!result.fits) throw new Error(result.failure.message);
  return result.plan;
}
