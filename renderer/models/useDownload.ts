import { useMutation } from '@tanstack/react-query';
import type { Download } from '../../electron/contract/models.ts';
import { formatBytes } from '../../electron/contract/units.ts';
import { queries, rpc, useWatch } from '../rpc.ts';
import { confirm } from '../ui/confirm.tsx';
import { announceArrivals } from './arrivals.ts';

interface DownloadControl {
  /** Its place in the queue, once it has one. */
  download: Download | undefined;
  /** While its header is read. */
  isChecking: boolean;
  error: string | undefined;
  start(): void;
}

async function startDownload(source: string): Promise<void> {
  announceArrivals();
  const outcome = await rpc.models.download({ source });
  if (outcome.kind === 'started') return;
  const isWanted = await confirm({
    title: 'This model is too big for this computer',
    message: `“${outcome.name}” needs ${formatBytes(outcome.missingBytes)} more memory than Headroom can use now. Closing other apps may help; a smaller model will.`,
    action: 'Download anyway',
  });
  if (isWanted) await rpc.models.download({ source, force: true });
}

export function useDownload(source: string): DownloadControl {
  const downloads = useWatch(queries.models.watchDownloads);
  const { mutate, isPending, error } = useMutation({ mutationFn: () => startDownload(source) });
  return {
    download: downloads?.find((download) => download.source === source),
    isChecking: isPending,
    error: error?.message,
    start: () => mutate(),
  };
}
