import { CircleCheck, CircleStop, CircleX, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeCrash, PHASE_WORDS, wasEndedFromOutside } from '../../electron/contract/crash-words.ts';
import type { CrashReport } from '../../electron/contract/crashes.ts';
import { Button } from '../ui/Button.tsx';
import { classes } from '../ui/classes.ts';
import { summarisePlan } from './format.ts';

interface Props {
  report: CrashReport;
  /** The attempt whose memory and log are on show. */
  shownIndex: number;
  onShow: (index: number) => void;
}

export function AttemptTimeline({ report: { attempts, outcome, finalPlan, lastWord }, shownIndex, onShow }: Props) {
  return (
    <ol>
      {attempts.map(({ atMs, facts, diagnosis, plan, action }, index) => {
        const { happened, exit } = describeCrash(facts, diagnosis.cause);
        const time = new Date(atMs).toLocaleTimeString();
        const title = `Attempt ${index + 1} failed ${PHASE_WORDS[facts.phase]} at ${time}`;
        return (
          <Stop key={index} icon={CircleX} tone="text-danger" title={title}>
            <p className="text-muted">{plan ? summarisePlan(plan) : 'There was no plan yet.'}</p>
            <p className="text-muted">{wasEndedFromOutside(facts, diagnosis.cause) ? exit : `${happened} ${exit}`}</p>
            {action && <p>{action}</p>}
            {index !== shownIndex && (
              <Button size="sm" variant="quiet" className="-ml-2 underline" onPress={() => onShow(index)}>
                Show its memory and log
              </Button>
            )}
          </Stop>
        );
      })}
      {outcome === 'recovered' && (
        <Stop icon={CircleCheck} tone="text-success" title={`Attempt ${attempts.length + 1} worked`}>
          {finalPlan && <p className="text-muted">{summarisePlan(finalPlan)}</p>}
        </Stop>
      )}
      {outcome === 'failed' && (
        <Stop icon={CircleStop} tone="text-muted" title="Headroom stopped trying">
          <p className="text-muted">{lastWord}</p>
        </Stop>
      )}
    </ol>
  );
}

interface StopProps {
  icon: LucideIcon;
  tone: string;
  title: string;
  children: ReactNode;
}

function Stop({ icon: Icon, tone, title, children }: StopProps) {
  return (
    <li className="group flex gap-2.5">
      <div className="flex flex-col items-center gap-1 pt-0.5">
        <Icon aria-hidden className={classes('size-4', tone)} />
        <div className="w-px flex-1 bg-line-strong group-last:hidden" />
      </div>
      <div className="min-w-0 pb-3 group-last:pb-0">
        <p className="font-medium">{title}</p>
        {children}
      </div>
    </li>
  );
}
