import { useEffect } from 'react';
import { describeState, ratioOf } from '../../electron/contract/model-wording.ts';
import { openScreen } from '../navigation.ts';
import { queries, useWatch } from '../rpc.ts';
import { ProgressBar } from '../ui/ProgressBar.tsx';
import { announceArrivals } from './arrivals.ts';
import { currentDownload } from './library.ts';

/** Keeps the current download in sight while the user chats. */
export function DownloadsIndicator() {
  const downloads = useWatch(queries.models.watchDownloads) ?? [];
  const shown = currentDownload(downloads);
  const hasDownloads = shown !== undefined;
  useEffect(() => {
    if (hasDownloads) announceArrivals();
  }, [hasDownloads]);
  if (!shown) return null;

  const { name, state, progress } = shown;
  const ratio = ratioOf(progress);
  const isMoving = state.kind === 'running' && !progress.waitingFor;
  const status = isMoving && ratio !== null ? `${Math.floor(ratio * 100)}%` : describeState(shown);
  return (
    <button
      type="button"
      onClick={() => openScreen('models')}
      className="flex flex-col gap-1.5 rounded-lg px-2 py-2 text-left text-xs hover:bg-hover"
    >
      <span className="flex w-full gap-2">
        <span className="sr-only">Downloads:</span>
        <span className="flex-1 truncate">
          {downloads.length > 1 ? `${name} and ${downloads.length - 1} more` : name}
        </span>
        <span className="text-muted tabular-nums">{status}</span>
      </span>
      <span aria-hidden className="w-full">
        <ProgressBar label={name} ratio={ratio} tone={isMoving ? 'accent' : 'muted'} />
      </span>
    </button>
  );
}
