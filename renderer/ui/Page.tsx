import type { LucideIcon } from 'lucide-react';
import { type ReactNode, useId } from 'react';

interface HeadedProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

/** A whole scrolling screen: a title over a column of sections. */
export function Page({ title, description, actions, children }: HeadedProps) {
  return (
    <div className="relative min-h-0 flex-1 overflow-y-auto">
      <div className="mx-auto flex max-w-3xl flex-col gap-8 px-6 pt-2 pb-16">
        <div className="flex flex-wrap items-start justify-between gap-4">
          <div>
            <h1 className="text-xl font-medium tracking-tight">{title}</h1>
            {description && <p className="mt-1 text-muted">{description}</p>}
          </div>
          {actions && <div className="flex gap-2">{actions}</div>}
        </div>
        {children}
      </div>
    </div>
  );
}

export function Section({ title, description, actions, children }: HeadedProps) {
  const titleId = useId();
  return (
    <section aria-labelledby={titleId} className="flex flex-col gap-3">
      <div className="flex items-end justify-between gap-4">
        <div>
          <h2 id={titleId} className="text-base font-medium">
            {title}
          </h2>
          {description && <p className="text-muted">{description}</p>}
        </div>
        {actions && <div className="flex shrink-0 gap-2">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** A box of rows with hairlines between them. */
export function Card({ children }: { children: ReactNode }) {
  return <div className="divide-y rounded-xl border">{children}</div>;
}

/** One line of a `Card`: words on the left, controls on the right. */
export function Row({
  title,
  description,
  children,
}: {
  title: ReactNode;
  description?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <div className="flex min-h-14 flex-wrap items-center justify-between gap-x-6 gap-y-2 px-4 py-3">
      <div className="min-w-0 flex-1 basis-48 wrap-anywhere">
        <div className="font-medium">{title}</div>
        {description && <div className="text-muted">{description}</div>}
      </div>
      {children && <div className="flex max-w-full items-center gap-2">{children}</div>}
    </div>
  );
}

/** A line and the next step. */
export function EmptyState({ icon: Icon, text, children }: { icon?: LucideIcon; text: string; children?: ReactNode }) {
  return (
    <div className="flex flex-col items-center gap-3 px-4 py-8 text-center">
      {Icon && <Icon aria-hidden className="size-6 text-muted" />}
      <p className="text-muted">{text}</p>
      {children}
    </div>
  );
}
