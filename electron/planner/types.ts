import type { EngineManifest } from '../../native/manifest.ts';
import type { LoadOptions } from '../../native/host/protocol.ts';
import type { Failure } from '../contract/errors.ts';
import type { Backend, Hardware } from '../contract/hardware.ts';
import type { LoadSettings, PlanMode } from '../contract/plan.ts';
import type { Restrictions } from './restrictions.ts';

/** What a model costs to run. Compact, plain JSON: the catalogue and the library's cache store it. */
export interface ModelCosts {
  totalLayers: number;
  trainedContextSize: number;
}

export interface PlanInput {
  hardware: Hardware;
  costs: ModelCosts;
  engine: EngineManifest;
  settings: LoadSettings;
  restrictions: Restrictions;
  /** Tokens that the chat needs room for, once it outgrows the starting context. */
  neededContextSize?: number;
  /** "Load anyway": plan the leanest way even if it doesn't fit. */
  force?: boolean;
  /** Bytes a second, where measured. */
  bandwidth?: { ram: number; vram: number | null };
}

export interface Plan {
  mode: PlanMode;
  /** The engine build to open. On Apple silicon that is Metal for the CPU too. */
  engineBackend: Backend;
  load: Omit<LoadOptions, 'modelPath' | 'purpose'>;
  /** Environment switches for the model process. */
  switches: Record<string, string>;
  totalLayers: number;
  splitInputs: { needed: number; limit: number };
  /** `ramBytes` is the peak resident size, mapped pages included; `unreclaimableRamBytes` leaves those out. */
  predicted: { vramBytes: number; ramBytes: number; unreclaimableRamBytes: number };
  available: { vramBytes: number; ramBytes: number };
  sharesSystemMemory: boolean;
  /** Whether it was made only because of `force`. */
  forced: boolean;
}

export type PlanResult = { fits: true; plan: Plan } | { fits: false; missingBytes: number; failure: Failure };
