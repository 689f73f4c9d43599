import { Pause, Play, X } from 'lucide-react';
import { describeProgress, describeState, ratioOf } from '../../electron/contract/model-wording.ts';
import type { Download } from '../../electron/contract/models.ts';
import { rpc } from '../rpc.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Notice } from '../ui/Notice.tsx';
import { ProgressBar } from '../ui/ProgressBar.tsx';
import { ModelRow } from './ModelRow.tsx';

export function DownloadRow({ download }: { download: Download }) {
  const { id, name, state, progress } = download;
  const resume = (): void => void rpc.models.resume({ id });
  const isPaused = state.kind === 'paused';
  const actions = (
    <>
      {state.kind === 'failed' ? (
        <Button onPress={resume}>Try again</Button>
      ) : (
        <IconButton
          icon={isPaused ? Play : Pause}
          label={isPaused ? 'Resume' : 'Pause'}
          onPress={isPaused ? resume : () => rpc.models.pause({ id })}
        />
      )}
      <IconButton icon={X} label="Cancel the download" onPress={() => rpc.models.cancel({ id })} />
    </>
  );
  return (
    <ModelRow name={name} facts={[describeState(download), describeProgress(progress)]} actions={actions}>
      <ProgressBar
        label={`Download of ${name}`}
        ratio={ratioOf(progress)}
        tone={state.kind === 'running' ? 'accent' : 'muted'}
      />
      {state.kind === 'failed' && <Notice tone="danger">{state.message}</Notice>}
      {progress.waitingFor && <Notice tone="warning">{progress.waitingFor}</Notice>}
    </ModelRow>
  );
}
