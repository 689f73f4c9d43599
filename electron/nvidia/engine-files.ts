import type { EngineFiles } from '../../native/protocol/calls.ts';
import type { Core } from '../core.ts';
import { PackFolder } from './pack-folder.ts';

export const isCudaOff = ({ env }: Core): boolean => env.HEADROOM_CUDA === '0';

/** Read for each model process, since the NVIDIA pack may come and go while Headroom runs. */
export function engineFiles(core: Core): EngineFiles {
  const { engine, nvidiaPack: seal } = core.runtime;
  const folder = seal && new PackFolder(core.home, seal);
  const packed = seal && folder?.isInstalled() ? [{ runtime: seal.runtime, folder: folder.libraries }] : [];
  return { engineFolder: engine.folder, cudaBuilds: isCudaOff(core) ? [] : [...packed, ...engine.cudaBuilds] };
}
