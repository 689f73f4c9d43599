import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';

interface Props {
  title: ReactNode;
  defaultOpen?: boolean;
  className?: string;
  children: ReactNode;
}

/** Folded content, which is not rendered until it is opened. */
export function Disclosure({ title, defaultOpen = false, className, children }: Props) {
  const [isOpen, setOpen] = useState(defaultOpen);
  return (
    <div className={className}>
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
        className="group/disclosure flex min-h-7 items-center gap-1 rounded-md text-left text-sm text-muted hover:text-ink"
      >
        <ChevronRight aria-hidden className="size-3.5 transition-transform group-aria-expanded/disclosure:rotate-90" />
        {title}
      </button>
      {isOpen && <div className="mt-1">{children}</div>}
    </div>
  );
}
