import { classes } from './classes.ts';

const FILLS = { accent: 'bg-accent', warning: 'bg-warning', danger: 'bg-danger', muted: 'bg-muted' };

interface Props {
  label: string;
  /** From 0 to 1, or null while the end is unknown. */
  ratio: number | null;
  /** A meter shows how full something is, rather than how far along. */
  role?: 'progressbar' | 'meter';
  tone?: keyof typeof FILLS;
  className?: string;
}

export function ProgressBar({ label, ratio, role = 'progressbar', tone = 'accent', className }: Props) {
  const percent = ratio === null ? undefined : Math.round(Math.min(1, Math.max(0, ratio)) * 100);
  return (
    <div
      role={role}
      aria-label={label}
      aria-valuenow={percent}
      className={classes('h-1.5 overflow-hidden rounded-full bg-selected', className)}
    >
      <div
        className={classes('h-full rounded-full transition-[width]', FILLS[tone], ratio === null && 'animate-slide')}
        style={{ width: `${percent ?? 33}%` }}
      />
    </div>
  );
}
