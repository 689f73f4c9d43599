import type { LoadedModelView } from '../../electron/contract/engine.ts';
import { formatMiB } from '../diagnostics/format.ts';
import { queries, rpc, useWatch } from '../rpc.ts';
import { Button } from '../ui/Button.tsx';
import { confirm } from '../ui/confirm.tsx';
import { Card, Section } from '../ui/Page.tsx';
import { Tag } from '../ui/Tag.tsx';
import { ModelRow } from './ModelRow.tsx';

async function unload({ path, name, state }: LoadedModelView): Promise<void> {
  const isSure =
    state !== 'busy' ||
    (await confirm({
      title: `Unload ${name}?`,
      message: 'It is at work. Its answers stop, here and in other programs.',
      action: 'Stop and unload',
      danger: true,
    }));
  if (isSure) await rpc.engine.unloadModel({ path });
}

function LoadedRow({ model }: { model: LoadedModelView }) {
  const { name, isEmbedding, state, plan } = model;
  const { ramMiB, vramMiB } = plan.predicted;
  const facts = [
    vramMiB > 0 && `${formatMiB(vramMiB)} of GPU memory`,
    `${formatMiB(ramMiB)} of RAM`,
    `Runs on ${plan.label}`,
    isEmbedding ? 'For embeddings' : `Context of ${plan.contextSize.toLocaleString()} tokens`,
  ];
  return (
    <ModelRow
      name={name}
      role="listitem"
      tags={state !== 'ready' && <Tag tone="accent">{state === 'loading' ? 'Loading' : 'Working'}</Tag>}
      facts={facts}
      actions={<Button onPress={() => unload(model)}>Unload</Button>}
    />
  );
}

export function LoadedSection() {
  const models = useWatch(queries.engine.watchLoaded);
  if (!models?.length) return null;
  return (
    <Section title="Loaded" description="In memory now. An idle one makes room when another needs it.">
      <Card>
        <div role="list" className="divide-y">
          {models.map((model) => (
            <LoadedRow key={model.path} model={model} />
          ))}
        </div>
      </Card>
    </Section>
  );
}
