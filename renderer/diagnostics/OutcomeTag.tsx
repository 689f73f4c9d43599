import type { CrashReport } from '../../electron/contract/crashes.ts';
import { Tag } from '../ui/Tag.tsx';

const OUTCOMES = {
  recovering: { tone: 'warning', label: 'Recovering' },
  recovered: { tone: 'success', label: 'Recovered' },
  failed: { tone: 'danger', label: 'Not recovered' },
  cancelled: { tone: 'neutral', label: 'Cancelled' },
} as const;

export function OutcomeTag({ outcome }: Pick<CrashReport, 'outcome'>) {
  const { tone, label } = OUTCOMES[outcome];
  return <Tag tone={tone}>{label}</Tag>;
}
