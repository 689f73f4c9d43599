import type { ReactNode } from 'react';

interface Props {
  name: string;
  role?: 'group' | 'listitem';
  /** `Tag`s, after the name. */
  tags?: ReactNode;
  about?: ReactNode;
  /** Short facts on one line. Empty ones are left out. */
  facts?: ReactNode[];
  actions?: ReactNode;
  /** Under the whole row: progress, or what went wrong. */
  children?: ReactNode;
}

/** One model in any of the page's lists. */
export function ModelRow({ name, role = 'group', tags, about, facts = [], actions, children }: Props) {
  return (
    <div role={role} aria-label={name} className="flex flex-col gap-2 px-4 py-3">
      <div className="flex items-center gap-4">
        <div className="min-w-0 flex-1 wrap-anywhere">
          <div className="flex flex-wrap items-center gap-x-2">
            <span className="font-medium">{name}</span>
            {tags}
          </div>
          {about && <p className="text-muted">{about}</p>}
          <p className="mt-0.5 text-xs text-muted tabular-nums">
            {facts.filter(Boolean).map((fact, index) => (
              <span key={index} className="not-first:before:mx-1 not-first:before:content-['·']">
                {fact}
              </span>
            ))}
          </p>
        </div>
        <div className="flex shrink-0 items-center gap-1">{actions}</div>
      </div>
      {children}
    </div>
  );
}
