import { useQuery } from '@tanstack/react-query';
import type { StateUse } from '../../electron/contract/engine.ts';
import { formatBytes, MIB } from '../../electron/contract/units.ts';
import { queries, rpc } from '../rpc.ts';
import { Button } from '../ui/Button.tsx';
import { Card, Row, Section } from '../ui/Page.tsx';
import { ChoiceRow } from './ChoiceRow.tsx';

const LIMITS_MIB = [0, 512, 1024, 2048, 4096, 8192, 16_384, 32_768, 65_536];
/** Model processes write the files, and tell nobody. */
const REFRESH_MS = 2000;

export function StateSettings() {
  const { data: use, refetch } = useQuery(queries.engine.stateUse.queryOptions({ refetchInterval: REFRESH_MS }));
  if (!use) return null;

  const options = [...new Set([...LIMITS_MIB, use.limitMiB])].map((mebibytes) => ({
    id: String(mebibytes),
    label: mebibytes === 0 ? 'None' : `Up to ${formatBytes(mebibytes * MIB).replace('.0', '')}`,
  }));
  async function change(done: Promise<unknown>): Promise<void> {
    await done.finally(refetch);
  }
  return (
    <Section
      title="Quick return to chats"
      description="A model must read a chat before it can answer. Headroom saves that reading, so you don’t wait for it twice."
    >
      <Card>
        <ChoiceRow
          title="Disk space"
          description="When it fills up, the model must read older chats again."
          options={options}
          value={String(use.limitMiB)}
          onChange={(id) => change(rpc.engine.saveStateLimit(Number(id)))}
        />
        <Row
          title={use.storedBytes > 0 ? `${formatBytes(use.storedBytes)} in use` : 'Nothing saved'}
          description={note(use)}
        >
          <Button isDisabled={use.storedBytes === 0} onPress={() => change(rpc.engine.clearStates())}>
            Clear
          </Button>
        </Row>
      </Card>
    </Section>
  );
}

function note({ limitMiB, allowedBytes }: StateUse): string {
  if (allowedBytes >= limitMiB * MIB) return 'Clearing this deletes none of your chats.';
  const most = allowedBytes > 0 ? `at most ${formatBytes(allowedBytes)}` : 'nothing more';
  return `The disk is short of space, so Headroom saves ${most} for now. Clearing this deletes none of your chats.`;
}
