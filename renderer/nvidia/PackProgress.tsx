import { describeProgress, ratioOf } from '../../electron/contract/model-wording.ts';
import type { PackState } from '../../electron/contract/nvidia.ts';
import { rpc } from '../rpc.ts';
import { Button } from '../ui/Button.tsx';
import { ProgressBar } from '../ui/ProgressBar.tsx';

export const isWorking = ({ kind }: PackState): boolean => kind === 'downloading' || kind === 'installing';

export function PackProgress({ state }: { state: PackState }) {
  const progress = state.kind === 'downloading' ? state.progress : null;
  const label = `${progress ? 'Downloading' : 'Installing'} the NVIDIA pack`;
  return (
    <div className="flex items-center gap-4 py-2.5 pr-2.5 pl-4">
      <div className="flex min-w-0 flex-1 flex-col gap-1.5">
        <div className="flex flex-wrap justify-between gap-x-4">
          <span>{label}</span>
          {progress && <span className="text-muted tabular-nums">{describeProgress(progress)}</span>}
        </div>
        <ProgressBar label={label} ratio={progress && ratioOf(progress)} />
        {progress?.waitingFor && <p className="text-muted">{progress.waitingFor}</p>}
      </div>
      <Button variant="quiet" onPress={() => rpc.nvidia.remove()}>
        Cancel
      </Button>
    </div>
  );
}
