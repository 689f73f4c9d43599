import { Fragment } from 'react';
import type { CrashMark as Mark, Message } from '../../electron/contract/chats.ts';
import { CrashMark } from '../diagnostics/CrashMark.tsx';
import { Disclosure } from '../ui/Disclosure.tsx';
import { Markdown } from './markdown/Markdown.tsx';
import { splitAtCrashes } from './markdown/seams.ts';

/** An answer's reasoning and text, in the order they came, with a mark wherever the model process died. */
export function AnswerBody({ message: { parts, status, details } }: { message: Message }) {
  const crashes = details.crashes ?? [];
  return (
    <>
      {parts.map(({ kind, text }, index) => {
        const isGrowing = status === 'streaming' && index === parts.length - 1;
        const marks = crashes.filter(({ part }) => part === index);
        return kind === 'text' ? (
          <Text key={index} text={text} isGrowing={isGrowing} marks={marks} />
        ) : (
          <Reasoning key={index} text={text} isGrowing={isGrowing} marks={marks} />
        );
      })}
      <Marks marks={crashes.filter(({ part }) => part >= parts.length)} />
    </>
  );
}

interface PartProps {
  text: string;
  isGrowing: boolean;
  marks: Mark[];
}

function Text({ text, isGrowing, marks }: PartProps) {
  return splitAtCrashes(text, marks).map((segment, index, all) => (
    <Fragment key={index}>
      <Markdown
        text={segment.text}
        seams={segment.seams}
        isGrowing={isGrowing && index === all.length - 1}
        className="text-base"
      />
      <Marks marks={segment.marks} />
    </Fragment>
  ));
}

function Reasoning({ text, isGrowing, marks }: PartProps) {
  return (
    <>
      {text.trim() && (
        <Disclosure title={isGrowing ? 'Thinking…' : 'Thoughts'} className="-ml-1">
          <Markdown text={text} isGrowing={isGrowing} className="ml-1.5 border-l pl-3 text-muted" />
        </Disclosure>
      )}
      <Marks marks={marks} />
    </>
  );
}

function Marks({ marks }: { marks: Mark[] }) {
  return marks.map(({ reportId, action }, index) => <CrashMark key={index} reportId={reportId} action={action} />);
}
