import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { classes } from './classes.ts';

const TONES = {
  info: { icon: Info, box: 'bg-hover', mark: 'text-muted' },
  success: { icon: CircleCheck, box: 'bg-success-soft', mark: 'text-success' },
  warning: { icon: TriangleAlert, box: 'bg-warning-soft', mark: 'text-warning' },
  danger: { icon: CircleAlert, box: 'bg-danger-soft', mark: 'text-danger' },
};

interface Props {
  tone?: keyof typeof TONES;
  title?: string;
  /** Buttons, shown under the text. */
  actions?: ReactNode;
  className?: string;
  children?: ReactNode;
}

/** A message that stays next to the thing it is about. */
export function Notice({ tone = 'info', title, actions, className, children }: Props) {
  const { icon: Icon, box, mark } = TONES[tone];
  return (
    <div
      role={tone === 'danger' ? 'alert' : 'status'}
      className={classes('flex gap-2.5 rounded-xl px-3.5 py-3 text-sm', box, className)}
    >
      <Icon aria-hidden className={classes('mt-0.5 size-4', mark)} />
      <div className="min-w-0 flex-1 wrap-anywhere">
        {title && <p className="font-medium">{title}</p>}
        {children}
        {actions && <div className="mt-2.5 flex flex-wrap gap-2">{actions}</div>}
      </div>
    </div>
  );
}
