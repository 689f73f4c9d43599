import type { ToolCallPart, ToolResultPart } from '../../electron/contract/answer.ts';
import { Disclosure } from '../ui/Disclosure.tsx';

/** A call with its result, folded. An imported answer may hold either alone. Neither is read as Markdown. */
export function ToolUse({ call, result }: { call?: ToolCallPart; result?: ToolResultPart }) {
  const title = <span className="line-clamp-1 wrap-anywhere">{call ? `Called ${call.name}` : 'Tool result'}</span>;
  return (
    <Disclosure title={title} className="-ml-1">
      <dl className="ml-1.5 flex flex-col gap-2 border-l pl-3">
        {call && <Entry label="Arguments" text={call.arguments} />}
        <Entry label="Result" text={result?.text} />
      </dl>
    </Disclosure>
  );
}

function Entry({ label, text }: { label: string; text: string | undefined }) {
  return (
    <div>
      <dt className="text-xs font-medium text-muted">{label}</dt>
      {text ? (
        <dd dir="auto" className="font-mono text-xs wrap-anywhere whitespace-pre-wrap">
          {text}
        </dd>
      ) : (
        <dd className="text-muted">None</dd>
      )}
    </div>
  );
}
