import type { Candidate } from '../../native/protocol/cuda.ts';

export const PACK_EXTENSION = '.nvidia-pack';

/** What an installer knows of the one NVIDIA pack that it takes. */
export interface PackSeal extends Candidate {
  /** A hash of its contents, so an installed pack outlives the versions that don't change them. */
  id: string;
  fileName: string;
  bytes: number;
  sha256: string;
  unpackedBytes: number;
  /** The release that holds it, in the form of GitHub's API. */
  releasePage?: string;
}
