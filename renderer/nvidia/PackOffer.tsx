import { rpc, useEngineStatus } from '../rpc.ts';
import { Button } from '../ui/Button.tsx';
import { Notice } from '../ui/Notice.tsx';
import { describeOffer, downloadPack, usePack } from './pack.ts';
import { isWorking, PackProgress } from './PackProgress.tsx';

/** Above the composer, once a local model runs without CUDA. */
export function PackOffer() {
  const engine = useEngineStatus()?.state;
  const runsWithoutCuda = (engine?.kind === 'ready' || engine?.kind === 'busy') && engine.plan.backend !== 'cuda';
  const status = usePack(true, runsWithoutCuda);
  if (!status) return null;

  const { state } = status;
  if (isWorking(state)) {
    return (
      <div className="rounded-xl bg-surface">
        <PackProgress state={state} />
      </div>
    );
  }
  const hasFailed = state.kind === 'failed';
  if (!hasFailed && !(status.isOffered && runsWithoutCuda)) return null;
  const actions = (
    <>
      {status.canDownload && <Button onPress={downloadPack}>{hasFailed ? 'Try again' : 'Download'}</Button>}
      <Button variant="quiet" onPress={() => rpc.nvidia.dismiss()}>
        Not now
      </Button>
    </>
  );
  return hasFailed ? (
    <Notice tone="danger" title="The NVIDIA pack was not installed" actions={actions}>
      {state.message}
    </Notice>
  ) : (
    <Notice title="Get the NVIDIA pack for faster answers" actions={actions}>
      {describeOffer(status)} You can also get it later, in Settings.
    </Notice>
  );
}
