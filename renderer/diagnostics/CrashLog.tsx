import { useLayoutEffect, useRef } from 'react';
import { logLines } from '../../electron/contract/log-lines.ts';

export function CrashLog({ log, evidence }: { log: string; evidence: string[] }) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!box.current) return;
    // Not scrollIntoView, which would also scroll the panel away from its summary.
    const { clientHeight, scrollHeight } = box.current;
    box.current.scrollTop = (box.current.querySelector('mark')?.offsetTop ?? scrollHeight) - clientHeight / 2;
  }, []);

  const lines = logLines(log);
  if (lines.length === 0) return <p className="text-muted">The engine wrote nothing.</p>;
  return (
    <div
      ref={box}
      role="log"
      aria-label="Engine log"
      // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it
      tabIndex={0}
      className="relative max-h-56 overflow-y-auto rounded-lg border bg-surface p-3 font-mono text-xs wrap-anywhere whitespace-pre-wrap"
    >
      {lines.map((line, index) => (
        <div key={index}>{evidence.includes(line) ? <mark>{line}</mark> : line}</div>
      ))}
    </div>
  );
}
