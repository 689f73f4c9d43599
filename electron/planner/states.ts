import type { LoadChoices } from '../../native/protocol/load.ts';
import { GIB, MIB } from '../contract/units.ts';
import { hasServingCore } from './footprint.ts';
import { type Candidate, spareRamBytes } from './search.ts';

const SPARE_RAM_RATIO = 0.25;
const MOST_BYTES = 2 * GIB;
/** Where the cache is in RAM, idle slots hold earlier chats there already, and the predicted peak must stay true. */
const PEAK_RATIO = 0.08;

/** The RAM that a finished plan can spare for the states of earlier prompts. */
export function stateBytes(candidate: Candidate): number {
  const { setup, ram } = candidate;
  if (!hasServingCore(setup) || setup.model.isEmbedding || setup.input.restrictions.leanestLoad) return 0;
  const bytes = Math.min(
    spareRamBytes(setup, ram) * SPARE_RAM_RATIO,
    setup.target.kind === 'discrete' ? Infinity : ram.peakBytes * PEAK_RATIO,
    MOST_BYTES,
  );
  return Math.max(Math.floor(bytes / MIB), 0) * MIB;
}

/** For comparing loads. The RAM for states follows the free memory, and changes nothing that is allocated. */
export const withoutStateBytes = ({ stateBytes: _bytes, ...load }: LoadChoices): LoadChoices => load;
