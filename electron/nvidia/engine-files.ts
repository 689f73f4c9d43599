import type { EngineFiles } from '../../native/protocol/calls.ts';
import type { Core } from '../core.ts';

export function engineFiles({ runtime: { engine }, env }: Core): EngineFiles {
  return { engineFolder: engine.folder, cudaBuilds: env.HEADROOM_CUDA === '0' ? [] : engine.cudaBuilds };
}
