import { Cpu, Gauge, type LucideIcon, TriangleAlert, Zap } from 'lucide-react';
import { describeFit, fitDetails } from '../../electron/contract/model-wording.ts';
import type { Fit } from '../../electron/contract/models.ts';
import { classes } from '../ui/classes.ts';

const LOOKS: Record<Fit['kind'], { icon: LucideIcon; colour: string }> = {
  full: { icon: Zap, colour: 'text-success' },
  partial: { icon: Gauge, colour: 'text-muted' },
  cpu: { icon: Cpu, colour: 'text-muted' },
  'too-big': { icon: TriangleAlert, colour: 'text-warning' },
};

/** Where a model would run on this computer, and how fast. */
export function FitLabel({ fit }: { fit: Fit }) {
  const { icon: Icon, colour } = LOOKS[fit.kind];
  const details = fitDetails(fit).map((detail) => `, ${detail}`);
  return (
    <span className="text-muted">
      <span className={classes('whitespace-nowrap', colour)}>
        <Icon aria-hidden className="-mt-1 mr-1 -mb-0.5 inline size-3.5" />
        {describeFit(fit)}
      </span>
      {details}
    </span>
  );
}
