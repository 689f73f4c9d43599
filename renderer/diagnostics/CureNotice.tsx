import type { CureView } from '../../electron/contract/engine.ts';
import { rpc } from '../rpc.ts';
import { Button } from '../ui/Button.tsx';
import { Notice } from '../ui/Notice.tsx';

export function CureNotice({ cure }: { cure: CureView }) {
  const tryFullSpeed = (
    <Button size="sm" onPress={() => rpc.engine.tryFullSpeed()}>
      Try full speed again
    </Button>
  );
  return (
    <Notice title="Headroom is working around an earlier crash" actions={tryFullSpeed}>
      <p>{cure.actions.join(' ')}</p>
      <p className="text-muted">{cure.cost}</p>
    </Notice>
  );
}
