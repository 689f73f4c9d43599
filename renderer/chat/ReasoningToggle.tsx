import { Lightbulb, LightbulbOff } from 'lucide-react';
import type { ChatView } from '../../electron/contract/chats.ts';
import { rpc } from '../rpc.ts';
import { Button } from '../ui/Button.tsx';
import { useModelTraits } from './model.ts';

export function ReasoningToggle({ view: { id: chatId, settings } }: { view: ChatView }) {
  const traits = useModelTraits();
  if (!traits?.canToggleReasoning) return null;
  const isOn = settings.reasoning ?? traits.reasonsByDefault;
  return (
    <Button
      variant="quiet"
      icon={isOn ? Lightbulb : LightbulbOff}
      aria-pressed={isOn}
      onPress={() => rpc.chats.saveSettings({ chatId, settings: { ...settings, reasoning: !isOn } })}
      className="aria-pressed:bg-accent-soft aria-pressed:text-accent"
    >
      Reasoning
    </Button>
  );
}
