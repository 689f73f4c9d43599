import type { MemorySample } from '../../electron/contract/crashes.ts';
import { classes } from '../ui/classes.ts';
import { formatMiB } from './format.ts';

interface Props {
  samples: MemorySample[];
  /** Null where the crash came before there was a plan. */
  budgetMiB: number | null;
}

/** The drawing is 100 by 100 and stretches to its box, so its words stay outside it. */
const SIZE = 100;
const SPACE_ABOVE = 1.1;

export function MemoryPlot({ samples, budgetMiB }: Props) {
  const [first] = samples;
  const last = samples.at(-1);
  if (!first || !last) return <p className="text-muted">The process ended before its memory was measured.</p>;

  const peakMiB = Math.max(...samples.map((sample) => sample.residentMiB));
  const topMiB = SPACE_ABOVE * Math.max(1, peakMiB, budgetMiB ?? 0, ...samples.map((sample) => sample.availableMiB));
  const spanMs = last.atMs - first.atMs;
  const y = (mib: number): number => SIZE * (1 - mib / topMiB);
  const line = (name: 'residentMiB' | 'availableMiB'): string =>
    spanMs === 0
      ? `0,${y(last[name])} ${SIZE},${y(last[name])}`
      : samples.map((sample) => `${(SIZE * (sample.atMs - first.atMs)) / spanMs},${y(sample[name])}`).join(' ');

  return (
    <figure className="flex flex-col gap-1 text-xs text-muted">
      <div className="flex gap-2">
        <div aria-hidden className="flex w-12 shrink-0 flex-col justify-between text-right tabular-nums">
          <span>{formatMiB(topMiB)}</span>
          <span>{formatMiB(topMiB / 2)}</span>
          <span>0</span>
        </div>
        <svg
          role="img"
          aria-label="Plot of memory up to the crash"
          viewBox={`0 0 ${SIZE} ${SIZE}`}
          preserveAspectRatio="none"
          className="h-28 min-w-0 flex-1 border-y border-l fill-none *:[vector-effect:non-scaling-stroke]"
        >
          <line x2={SIZE} y1={SIZE / 2} y2={SIZE / 2} className="stroke-line" />
          <polygon points={`0,${SIZE} ${line('residentMiB')} ${SIZE},${SIZE}`} className="fill-accent-soft" />
          <polyline points={line('availableMiB')} className="stroke-muted" />
          <polyline points={line('residentMiB')} strokeWidth={2} className="stroke-accent" />
          {budgetMiB !== null && (
            <line x2={SIZE} y1={y(budgetMiB)} y2={y(budgetMiB)} strokeDasharray="5 4" className="stroke-warning" />
          )}
        </svg>
      </div>
      <div className="flex justify-between pl-14 tabular-nums">
        <span>{(spanMs / 1000).toFixed(1)} s before</span>
        <span>Crash</span>
      </div>
      <figcaption className="flex flex-wrap gap-x-5 gap-y-1 tabular-nums">
        <Key line="border-accent" text={`Model process, at most ${formatMiB(peakMiB)}`} />
        {budgetMiB !== null && <Key line="border-dashed border-warning" text={`Budget, ${formatMiB(budgetMiB)}`} />}
        <Key line="border-muted" text={`Left in the system, ${formatMiB(last.availableMiB)} at the end`} />
      </figcaption>
    </figure>
  );
}

function Key({ line, text }: { line: string; text: string }) {
  return (
    <span className="flex items-center gap-1.5">
      <span className={classes('w-4 border-t-2', line)} />
      {text}
    </span>
  );
}
