import { Lightbulb, LightbulbOff } from 'lucide-react';
import { REASONING_EFFORTS } from '../../electron/contract/chat-helpers.ts';
import type { ChatSettings, ChatView } from '../../electron/contract/chats.ts';
import { rpc } from '../rpc.ts';
import { Button } from '../ui/Button.tsx';
import { Menu, MenuItem } from '../ui/Menu.tsx';
import { useModelTraits } from './model.ts';
import { EFFORT_NAMES } from './words.ts';

/** A switch where the model's reasoning can be turned off, and a menu where it has levels. */
export function ReasoningControl({ view: { id: chatId, settings } }: { view: ChatView }) {
  const traits = useModelTraits();
  if (!traits) return null;
  const { canToggleReasoning, reasonsByDefault, reasoningEfforts } = traits;
  const isOn = !canToggleReasoning || (settings.reasoning ?? reasonsByDefault);
  const icon = isOn ? Lightbulb : LightbulbOff;
  const save = (change: Partial<ChatSettings>): Promise<unknown> =>
    rpc.chats.saveSettings({ chatId, settings: { ...settings, ...change } });

  if (reasoningEfforts.length === 0) {
    if (!canToggleReasoning) return null;
    return (
      <Button
        variant="quiet"
        icon={icon}
        aria-pressed={isOn}
        onPress={() => save({ reasoning: !isOn })}
        className="aria-pressed:bg-accent-soft aria-pressed:text-accent"
      >
        Reasoning
      </Button>
    );
  }

  const level = settings.reasoning === false ? undefined : settings.reasoningEffort;
  // A level that was chosen for another model is still sent, so it shows too.
  const levels = REASONING_EFFORTS.filter((effort) => effort === level || reasoningEfforts.includes(effort));
  const chosen = isOn ? (level ?? 'default') : 'off';
  const reasoning = canToggleReasoning || undefined;
  return (
    <Menu
      placement="top start"
      chosenId={chosen}
      trigger={
        <Button variant="quiet" icon={icon}>
          Reasoning: {isOn ? EFFORT_NAMES[level ?? 'default'] : 'Off'}
        </Button>
      }
    >
      {canToggleReasoning && (
        <MenuItem id="off" onAction={() => save({ reasoning: false })}>
          Off
        </MenuItem>
      )}
      {[undefined, ...levels].map((reasoningEffort) => {
        const id = reasoningEffort ?? 'default';
        return (
          <MenuItem key={id} id={id} onAction={() => save({ reasoning, reasoningEffort })}>
            {EFFORT_NAMES[id]}
          </MenuItem>
        );
      })}
    </Menu>
  );
}
