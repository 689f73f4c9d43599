import { type ReactNode, useId } from 'react';

/** A titled part of the badge's popover or the crash panel. */
export function Part({ title, children }: { title: string; children: ReactNode }) {
  const titleId = useId();
  return (
    <section aria-labelledby={titleId} className="flex flex-col gap-1.5">
      <h3 id={titleId} className="text-xs font-medium text-muted">
        {title}
      </h3>
      {children}
    </section>
  );
}
