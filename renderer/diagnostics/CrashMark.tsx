import { RotateCw } from 'lucide-react';
import { Button } from 'react-aria-components';
import { openCrashReport } from '../navigation.ts';

/** Shows where in an answer the engine crashed. It is left out of text that the user selects. */
export function CrashMark({ reportId, action }: { reportId: string; action: string | null }) {
  return (
    <Button
      onPress={() => openCrashReport(reportId)}
      className="my-1.5 flex items-start gap-1.5 rounded-md text-left text-xs text-muted select-none hover:text-ink hover:underline"
    >
      <RotateCw aria-hidden className="mt-0.5 size-3" />
      <span>
        <span className="font-medium">Model process crashed</span> · {action ?? 'Headroom stopped trying.'}
      </span>
    </Button>
  );
}
