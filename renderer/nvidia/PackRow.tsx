import type { PackStatus } from '../../electron/contract/nvidia.ts';
import { formatBytes } from '../../electron/contract/units.ts';
import { rpc } from '../rpc.ts';
import { Button } from '../ui/Button.tsx';
import { Row } from '../ui/Page.tsx';
import { describeOffer, downloadPack, usePack } from './pack.ts';
import { isWorking, PackProgress } from './PackProgress.tsx';

/** In Settings, on a computer with an NVIDIA card or with a pack to remove. */
export function PackRow() {
  const status = usePack(false);
  if (!status) return null;
  const { state, card, canDownload, isRemovable } = status;
  if (isWorking(state)) return <PackProgress state={state} />;
  if (card === 'none' && !isRemovable) return null;
  return (
    <Row title="NVIDIA pack" description={describe(status)}>
      {isRemovable && <Button onPress={() => rpc.nvidia.remove()}>Remove</Button>}
      {canDownload && card === 'served' && state.kind !== 'installed' && (
        <Button onPress={downloadPack}>{state.kind === 'failed' ? 'Try again' : 'Download'}</Button>
      )}
    </Row>
  );
}

function describe(status: PackStatus): string {
  const { state, card, unpackedBytes } = status;
  if (state.kind === 'failed') return state.message;
  if (card === 'unserved') return 'It needs NVIDIA’s driver 550 or later, and a GTX 750 or newer card.';
  if (state.kind === 'installed') return `Installed. It takes ${formatBytes(unpackedBytes)} on disk.`;
  return describeOffer(status);
}
