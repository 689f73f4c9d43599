import { Download } from 'lucide-react';
import type { ComponentProps } from 'react';
import { describeState } from '../../electron/contract/model-wording.ts';
import { Button } from '../ui/Button.tsx';
import { Notice } from '../ui/Notice.tsx';
import { ModelRow } from './ModelRow.tsx';
import { useDownload } from './useDownload.ts';

interface Props extends Omit<ComponentProps<typeof ModelRow>, 'actions' | 'children'> {
  source: string;
  isPrimary?: boolean;
}

/** A model that can be downloaded. */
export function OfferRow({ source, isPrimary, ...row }: Props) {
  const { download, isChecking, error, start } = useDownload(source);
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
