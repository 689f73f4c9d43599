import type { MessageView } from '../../electron/contract/chats.ts';
import { ProgressBar } from '../ui/ProgressBar.tsx';
import { contextFill, formatTokens } from './words.ts';

const NEARLY_FULL_RATIO = 0.85;

export function ContextMeter({ messages }: { messages: readonly MessageView[] }) {
  const fill = contextFill(messages);
  if (!fill) return null;
  const ratio = fill.usedTokens / fill.contextSize;
  return (
    <div
      title="The context is how much of the chat the model can keep in view."
      className="mr-2 flex items-center gap-2 text-xs whitespace-nowrap text-muted tabular-nums"
    >
      <ProgressBar
        // oxlint-disable-next-line jsx-a11y/role-has-required-aria-props -- ProgressBar sets the value
        role="meter"
        label="Context used"
        ratio={ratio}
        tone={ratio < NEARLY_FULL_RATIO ? 'muted' : 'warning'}
        className="w-10"
      />
      {fill.usedTokens.toLocaleString('en')} of {formatTokens(fill.contextSize)}
    </div>
  );
}
