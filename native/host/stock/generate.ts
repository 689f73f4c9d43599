import type { Drafter } from './drafting.ts';
import type { Sampler } from './sampler.ts';
import type { Sequence } from './sequence.ts';

export interface Generation {
  sequence: Sequence;
  sampler: Sampler;
  drafter?: Drafter;
  /** The output that predicts the first token. */
  output: number;
  contextSize: number;
  batchSize: number;
}

/**
 * Yields tokens until the context is full. A draft is evaluated in the same batch as the token before it,
 * and stands as far as the sampler picks the same tokens, so it never changes what the model would say.
 */
export async function* generate({
  sequence,
  sampler,
  drafter,
  output,
  contextSize,
  batchSize,
}: Generation): AsyncGenerator<number> {
  let token = await sampler.pick(output);
  drafter?.push(token);
  yield token;

  while (sequence.length < contextSize) {
    const startedAt = performance.now();
    const draft = drafter?.draft(Math.min(contextSize - sequence.length, batchSize) - 1) ?? [];
    const outputs = await sequence.append([token, ...draft], 1 + draft.length);

    let accepted = 0;
    for (const next of outputs) {
      token = await sampler.pick(next);
      drafter?.push(token);
      yield token;
      if (token !== draft[accepted]) break;
      accepted++;
    }
    sequence.truncate(sequence.length - (draft.length - accepted));
    drafter?.recordStep({ drafted: draft.length, accepted, ms: performance.now() - startedAt });
  }
}
