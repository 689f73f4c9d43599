import { useMutation, useQuery } from '@tanstack/react-query';
import { type FormEvent, useState } from 'react';
import { queries } from '../rpc.ts';
import { Button } from '../ui/Button.tsx';
import { Notice } from '../ui/Notice.tsx';
import { Card, Row, Section } from '../ui/Page.tsx';
import { TextField } from '../ui/TextField.tsx';

function TokenForm({ onSave }: { onSave: (token: string) => void }) {
  const [token, setToken] = useState('');
  function submit(event: FormEvent): void {
    event.preventDefault();
    onSave(token);
  }
  return (
    <form onSubmit={submit} className="flex gap-2">
      <TextField
        type="password"
        label="Hugging Face token"
        hideLabel
        placeholder="hf_…"
        value={token}
        onChange={setToken}
      />
      <Button type="submit" isDisabled={!token.trim()}>
        Save
      </Button>
    </form>
  );
}

export function DownloadSettings() {
  const { data: settings, refetch } = useQuery(queries.models.settings.queryOptions());
  const chooseFolder = useMutation(queries.models.chooseFolder.mutationOptions({ onSuccess: () => refetch() }));
  const saveToken = useMutation(queries.models.saveToken.mutationOptions({ onSuccess: () => refetch(), gcTime: 0 }));
  const error = chooseFolder.error ?? saveToken.error;
  if (!settings) return null;
  return (
    <Section title="Download settings">
      <Card>
        <Row title="Folder for downloads" description={settings.folder}>
          <Button onPress={() => chooseFolder.mutate(undefined)}>Change…</Button>
        </Row>
        <Row
          title="Hugging Face token"
          description={
            settings.hasToken ? 'Saved in the system’s secure storage.' : 'Only gated and private models need one.'
          }
        >
          {settings.hasToken ? (
            <Button onPress={() => saveToken.mutate({ token: '' })}>Remove</Button>
          ) : (
            <TokenForm onSave={(token) => saveToken.mutate({ token })} />
          )}
        </Row>
      </Card>
      {error && <Notice tone="danger">{error.message}</Notice>}
    </Section>
  );
}
