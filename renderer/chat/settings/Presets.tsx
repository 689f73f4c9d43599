import { hashKey, useQuery } from '@tanstack/react-query';
import { Trash2 } from 'lucide-react';
import { type SubmitEvent, useState } from 'react';
import type { ChatSettings } from '../../../electron/contract/chats.ts';
import { queries, rpc } from '../../rpc.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Popover } from '../../ui/Popover.tsx';
import { Select } from '../../ui/Select.tsx';
import { TextField } from '../../ui/TextField.tsx';

interface Props {
  settings: ChatSettings;
  onApply: (settings: ChatSettings) => void;
}

export function Presets({ settings, onApply }: Props) {
  const { data: presets = [], refetch } = useQuery(queries.chats.presets.queryOptions());
  const current = presets.find((preset) => hashKey([preset.settings]) === hashKey([settings]));

  async function save(name: string): Promise<void> {
    await rpc.chats.savePreset({ name, settings });
    await refetch();
  }
  async function remove(name: string): Promise<void> {
    await rpc.chats.deletePreset({ name });
    await refetch();
  }
  return (
    <div className="flex items-end gap-2">
      <Select
        label="Preset"
        className="min-w-0 flex-1"
        placeholder={presets.length > 0 ? 'None' : 'No presets yet'}
        isDisabled={presets.length === 0}
        options={presets.map(({ name }) => ({ id: name, label: name }))}
        value={current?.name ?? null}
        onChange={(name) => onApply(presets.find((preset) => preset.name === name)?.settings ?? settings)}
      />
      {current && (
        <IconButton icon={Trash2} label={`Delete the preset ${current.name}`} onPress={() => remove(current.name)} />
      )}
      <Popover
        label="Save as a preset"
        placement="bottom end"
        className="w-72 p-3"
        trigger={<Button>Save as preset…</Button>}
      >
        {({ close }) => <NameForm onSave={(name) => save(name).then(close)} />}
      </Popover>
    </div>
  );
}

function NameForm({ onSave }: { onSave: (name: string) => void }) {
  const [name, setName] = useState('');
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    onSave(name);
  }
  return (
    <form onSubmit={submit} className="flex items-end gap-2">
      <TextField autoFocus label="Preset name" maxLength={80} value={name} onChange={setName} className="flex-1" />
      <Button type="submit" variant="primary" isDisabled={!name.trim()}>
        Save
      </Button>
    </form>
  );
}
