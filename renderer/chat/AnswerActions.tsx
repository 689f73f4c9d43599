import { useMutation } from '@tanstack/react-query';
import { ChevronDown, Flag, RefreshCw } from 'lucide-react';
import type { ModelRef } from '../../electron/contract/answer.ts';
import { textOf } from '../../electron/contract/chat-helpers.ts';
import type { AnswerDetails } from '../../electron/contract/chats.ts';
import { runCommand } from '../commands.ts';
import { focusComposer } from '../focus.ts';
import { useChatModels } from '../models/useChatModels.ts';
import { queries, rpc } from '../rpc.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { CopyButton } from '../ui/CopyButton.tsx';
import { Menu, MenuItem } from '../ui/Menu.tsx';
import { Notice } from '../ui/Notice.tsx';
import { BranchArrows, type MessageProps, OnHover } from './MessageActions.tsx';
import { modelKey, useModel } from './model.ts';
import { describeAnswer, formatSpeed, formatTokens } from './words.ts';

export function AnswerActions(props: MessageProps) {
  const { chatId, message, isLast } = props;
  const { details } = message;
  const model = useModel() ?? details.model;
  const check = useMutation(queries.chats.checkAnswer.mutationOptions());
  const place = { chatId, messageId: message.id };

  async function regenerate(by: ModelRef | undefined): Promise<void> {
    if (!by) return runCommand('models');
    await rpc.chats.regenerate({ ...place, model: by });
    focusComposer();
  }
  async function regenerateWith(other: ModelRef): Promise<void> {
    await rpc.engine.select({ model: other });
    await regenerate(other);
  }

  if (message.status === 'streaming') return null;
  return (
    <>
      <div className="-ml-1.5 flex items-center">
        <BranchArrows {...props} />
        <OnHover always={isLast}>
          <CopyButton text={textOf(message.parts)} label="Copy answer" />
          <IconButton size="sm" icon={RefreshCw} label="Regenerate" onPress={() => regenerate(model)} />
          <Menu
            trigger={
              <IconButton size="sm" icon={ChevronDown} label="Answer with another model" className="-ml-1 w-5!" />
            }
          >
            <ModelItems onChoose={regenerateWith} />
          </Menu>
          {details.model?.kind === 'local' && (
            <IconButton
              size="sm"
              icon={Flag}
              label="This answer looks wrong"
              onPress={() => !check.isPending && check.mutate(place)}
            />
          )}
        </OnHover>
        <span title={describeWork(details)} className="ml-auto truncate pl-3 text-xs text-muted tabular-nums">
          {describeAnswer(details)}
        </span>
      </div>
      {check.isPending && <Notice>Checking this answer against the CPU. That can take a few minutes.</Notice>}
      {check.error && <Notice tone="danger">{check.error.message}</Notice>}
      {check.data && (
        <Notice
          tone={check.data.verdict === 'cured' ? 'success' : 'info'}
          actions={
            <Button size="sm" onPress={() => regenerate(details.model)}>
              Answer again
            </Button>
          }
        >
          {check.data.message}
        </Notice>
      )}
    </>
  );
}

function ModelItems({ onChoose }: { onChoose: (model: ModelRef) => void }) {
  return (
    <>
      {useChatModels().map((model) => (
        <MenuItem key={modelKey(model)} onAction={() => onChoose(model)}>
          {model.name}
        </MenuItem>
      ))}
      <MenuItem onAction={() => runCommand('models')}>Get more models…</MenuItem>
    </>
  );
}

function describeWork({ speed }: AnswerDetails): string | undefined {
  return (
    speed && `${formatTokens(speed.tokens)} written. The chat was read at ${formatSpeed(speed.promptTokensPerSecond)}.`
  );
}
