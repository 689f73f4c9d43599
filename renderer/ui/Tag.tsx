import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { classes } from './classes.ts';

const TONES = {
  neutral: 'bg-hover text-muted',
  accent: 'bg-accent-soft text-accent',
  success: 'bg-success-soft text-success',
  warning: 'bg-warning-soft text-warning',
  danger: 'bg-danger-soft text-danger',
};

interface Props {
  tone?: keyof typeof TONES;
  icon?: LucideIcon;
  children: ReactNode;
}

export function Tag({ tone = 'neutral', icon: Icon, children }: Props) {
  return (
    <span className={classes('inline-flex h-5 shrink-0 items-center gap-1 rounded-md px-1.5 text-xs', TONES[tone])}>
      {Icon && <Icon aria-hidden className="size-3" />}
      {children}
    </span>
  );
}
