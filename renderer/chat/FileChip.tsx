import { FileText } from 'lucide-react';
import type { ReactNode } from 'react';

export function FileChip({ name, detail, children }: { name: string; detail: string; children?: ReactNode }) {
  return (
    <li className="flex max-w-64 items-center gap-2 rounded-lg border bg-surface py-1 pr-1 pl-2">
      <FileText aria-hidden className="size-4 text-muted" />
      <div className="min-w-0 pr-1.5 text-xs">
        <div title={name} className="truncate font-medium">
          {name}
        </div>
        <div className="text-muted tabular-nums">{detail}</div>
      </div>
      {children}
    </li>
  );
}
