import { createHash, type Hash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import type { Hardware } from '../../contract/hardware.ts';
import type { Core } from '../../core.ts';
import type { ModelFile } from '../../models/gguf/header.ts';
import type { Plan } from '../../planner/types.ts';
import { describeSetup } from './learned.ts';

/** Enough to meet the changes of a fine-tune that touched a twentieth of the weights, and few enough for a hard disk. */
const SAMPLES = 128;
const SAMPLE_BYTES = 4096;

export const statesRoot = (home: string): string => join(home, 'states');

/** A fingerprint is only a size, a date and a header, all of which two fine-tunes from one archive can share. */
async function addWeights(hash: Hash, path: string, samples: number): Promise<void> {
  await using file = await open(path);
  const { size } = await file.stat();
  for (let sample = 1; sample <= samples; sample++) {
    const position = Math.max(Math.floor((size * sample) / samples) - SAMPLE_BYTES, 0);
    hash.update((await file.read(Buffer.alloc(SAMPLE_BYTES), 0, SAMPLE_BYTES, position)).buffer);
  }
}

/**
 * Where a chat model's states lie: `FINGERPRINT-KEY`. The key changes with all that changes a state, or that a faulty
 * GPU may have changed it by. The context, slots and threads are no part of it, so states outlive a resize.
 */
export async function stateFolder(
  { home, runtime }: Pick<Core, 'home' | 'runtime'>,
  file: ModelFile,
  { mode, engineBackend, load, switches }: Plan,
  hardware: Hardware,
): Promise<string | undefined> {
  if (file.kind !== 'chat') return undefined;
  const device = mode === 'cpu' ? runtime.engine.id : [engineBackend, describeSetup(hardware, runtime.engine.id)];
  const options = [device, load.cacheType, load.flashAttention, Object.entries(switches).toSorted()];
  const hash = createHash('sha256').update(JSON.stringify(options));
  try {
    for (const part of file.parts) await addWeights(hash, part, Math.ceil(SAMPLES / file.parts.length));
  } catch {
    // The load says what is wrong with the file.
    return undefined;
  }
  return join(statesRoot(home), `${file.fingerprint}-${hash.digest('hex').slice(0, 16)}`);
}
