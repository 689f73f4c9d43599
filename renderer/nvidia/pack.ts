import { useEffect } from 'react';
import type { PackStatus } from '../../electron/contract/nvidia.ts';
import { formatBytes } from '../../electron/contract/units.ts';
import { queries, rpc, useWatch } from '../rpc.ts';
import { toast } from '../ui/toast.tsx';

/** Looking for the card starts a process, so it waits until `isTimeToLook`. */
export function usePack(onlyToOffer: boolean, isTimeToLook = true): PackStatus | undefined {
  const status = useWatch(queries.nvidia.watch) ?? undefined;
  const looks = isTimeToLook && Boolean(status);
  useEffect(() => {
    if (looks) void rpc.nvidia.findCard({ onlyToOffer });
  }, [looks, onlyToOffer]);
  return status;
}

export function announceInstalled(): void {
  toast('The NVIDIA pack is installed. A model’s first answer with it can take a minute or two to start.');
}

export async function downloadPack(): Promise<void> {
  if (await rpc.nvidia.download()) announceInstalled();
}

export function describeOffer({ state, bytes, unpackedBytes, canDownload, fileName }: PackStatus): string {
  const gain =
    state.kind === 'outdated'
      ? 'This version of Headroom needs a new pack to use CUDA again.'
      : 'With NVIDIA’s CUDA, most models that were measured answered 1.3 to 1.5 times as fast.';
  const disk = `takes ${formatBytes(unpackedBytes)} on disk`;
  return canDownload
    ? `${gain} It is a download of ${formatBytes(bytes)}, and ${disk}.`
    : `${gain} Drop ${fileName} (${formatBytes(bytes)}) on this window. It ${disk}.`;
}
