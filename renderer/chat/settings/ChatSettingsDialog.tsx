import { useState } from 'react';
import type { Sampling } from '../../../electron/contract/answer.ts';
import { REASONING_EFFORTS } from '../../../electron/contract/chat-helpers.ts';
import type { ChatSettings, ChatView } from '../../../electron/contract/chats.ts';
import { rpc } from '../../rpc.ts';
import { Button } from '../../ui/Button.tsx';
import { Dialog } from '../../ui/Dialog.tsx';
import { NumberField } from '../../ui/NumberField.tsx';
import { Select } from '../../ui/Select.tsx';
import { TextField } from '../../ui/TextField.tsx';
import { useModel, useModelTraits } from '../model.ts';
import { EFFORT_NAMES } from '../words.ts';
import { Presets } from './Presets.tsx';

const DEFAULTS: ChatSettings = { systemPrompt: '', sampling: {} };

const EFFORT_OPTIONS = (['default', ...REASONING_EFFORTS] as const).map((id) => ({ id, label: EFFORT_NAMES[id] }));

/** The limits are those of `samplingSchema`. */
const SAMPLING_FIELDS: {
  key: keyof Sampling;
  label: string;
  description: string;
  minValue: number;
  maxValue: number;
  step: number;
}[] = [
  {
    key: 'temperature',
    label: 'Temperature',
    description: 'Higher is more inventive.',
    minValue: 0,
    maxValue: 5,
    step: 0.01,
  },
  {
    key: 'repeatPenalty',
    label: 'Repeat penalty',
    description: 'Above 1 avoids repeating.',
    minValue: 0.01,
    maxValue: 5,
    step: 0.01,
  },
  { key: 'seed', label: 'Seed', description: 'Makes answers repeatable.', minValue: 0, maxValue: 2 ** 32 - 2, step: 1 },
  { key: 'topK', label: 'Top K', description: 'How many words compete.', minValue: 0, maxValue: 100_000, step: 1 },
  { key: 'topP', label: 'Top P', description: 'Lower keeps to likely words.', minValue: 0, maxValue: 1, step: 0.01 },
  { key: 'minP', label: 'Min P', description: 'Higher drops rare words.', minValue: 0, maxValue: 1, step: 0.01 },
];

/** Every change is saved at once, and counts from the next answer. */
export function ChatSettingsDialog({ view, onClose }: { view: ChatView; onClose: () => void }) {
  const [settings, setSettings] = useState(view.settings);
  const recommended = useModelTraits()?.sampling;
  const isRemote = useModel()?.kind === 'remote';

  function save(next: ChatSettings): void {
    setSettings(next);
    void rpc.chats.saveSettings({ chatId: view.id, settings: next });
  }
  const footer = (
    <>
      <Button variant="quiet" className="mr-auto -ml-3" onPress={() => save(DEFAULTS)}>
        Back to defaults
      </Button>
      <Button variant="primary" onPress={onClose}>
        Done
      </Button>
    </>
  );
  return (
    <Dialog title="Chat settings" onClose={onClose} footer={footer}>
      <div className="flex flex-col gap-5">
        <Presets settings={settings} onApply={save} />
        <TextField
          label="System prompt"
          rows={4}
          placeholder="Tell the model how to behave in this chat, such as “Answer briefly, in French.”"
          value={settings.systemPrompt}
          onChange={(systemPrompt) => save({ ...settings, systemPrompt })}
        />
        <div className="grid grid-cols-2 gap-4 sm:grid-cols-3">
          {SAMPLING_FIELDS.map(({ key, ...field }) => (
            <NumberField
              key={key}
              {...field}
              placeholder={recommended?.[key]?.toLocaleString(undefined, { maximumFractionDigits: 2 }) ?? 'Automatic'}
              value={settings.sampling[key]}
              onChange={(value) => save({ ...settings, sampling: { ...settings.sampling, [key]: value } })}
            />
          ))}
        </div>
        <p className="text-xs text-muted">An empty field uses what the model&apos;s file recommends.</p>
        {isRemote && (
          <Select
            label="Reasoning level"
            description="A server doesn't say which levels its model has, and may refuse one."
            options={EFFORT_OPTIONS}
            value={(settings.reasoning !== false && settings.reasoningEffort) || 'default'}
            onChange={(id) =>
              save({ ...settings, reasoning: undefined, reasoningEffort: id === 'default' ? undefined : id })
            }
          />
        )}
      </div>
    </Dialog>
  );
}
