import { ShieldCheck } from 'lucide-react';
import { useState } from 'react';
import { describeCrash, tellingCrash } from '../../electron/contract/crash-words.ts';
import type { CrashReport } from '../../electron/contract/crashes.ts';
import { openCrashReport } from '../navigation.ts';
import { queries, useWatch } from '../rpc.ts';
import { Button } from '../ui/Button.tsx';
import { Card, EmptyState, Row, Section } from '../ui/Page.tsx';
import { formatMoment } from './format.ts';
import { OutcomeTag } from './OutcomeTag.tsx';

const SHOWN_AT_FIRST = 5;

export function PastCrashes() {
  const reports = useWatch(queries.crashes.watch);
  const [showsAll, setShowsAll] = useState(false);
  if (!reports) return null;

  const shown = showsAll ? reports : reports.slice(0, SHOWN_AT_FIRST);
  const showAll = shown.length < reports.length && (
    <Button size="sm" variant="quiet" onPress={() => setShowsAll(true)}>
      Show all {reports.length}
    </Button>
  );
  return (
    <Section title="Past crashes" description="Reports stay on this computer and hold no chat text." actions={showAll}>
      <Card>
        {reports.length === 0 && <EmptyState icon={ShieldCheck} text="No crashes so far." />}
        {shown.map((report) => (
          <ReportRow key={report.id} report={report} />
        ))}
      </Card>
    </Section>
  );
}

function ReportRow({ report }: { report: CrashReport }) {
  const crash = tellingCrash(report.attempts);
  if (!crash) return null;
  return (
    <Row
      title={describeCrash(crash.facts, crash.diagnosis.cause).happened}
      description={`${report.modelName} · ${formatMoment(crash.atMs)}`}
    >
      <OutcomeTag outcome={report.outcome} />
      <Button size="sm" onPress={() => openCrashReport(report.id)}>
        Show report
      </Button>
    </Row>
  );
}
