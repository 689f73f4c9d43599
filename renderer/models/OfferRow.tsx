import { Download } from 'lucide-react';
import type { ComponentProps } from 'react';
import { describeState } from '../../electron/contract/model-wording.ts';
import { Button } from '../ui/Button.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Tag } from '../ui/Tag.tsx';
import { chatWith, localRef } from './library.ts';
import { ModelRow } from './ModelRow.tsx';
import { useDownload } from './useDownload.ts';

interface Props extends Omit<ComponentProps<typeof ModelRow>, 'actions' | 'children'> {
  source: string;
  isPrimary?: boolean;
  /** Where the library has it already. */
  path?: string | null;
}

/** A model that can be downloaded. */
export function OfferRow({ source, isPrimary, path, ...row }: Props) {
  const { download, isChecking, error, start } = useDownload(source);
  if (path) {
    const tags = (
      <>
        {row.tags}
        <Tag>On this computer</Tag>
      </>
    );
    const chat = <Button onPress={() => chatWith(localRef({ path, name: row.name }))}>Chat</Button>;
    return <ModelRow {...row} tags={tags} actions={chat} />;
  }
  const status = download ? describeState(download) : isChecking && 'Checking…';
  const button = (
    <Button
      variant={isPrimary && !status ? 'primary' : 'secondary'}
      icon={Download}
      isPending={Boolean(status)}
      onPress={start}
    >
      {status || 'Download'}
    </Button>
  );
  return (
    <ModelRow {...row} actions={button}>
      {error && <Notice tone="danger">{error}</Notice>}
    </ModelRow>
  );
}
