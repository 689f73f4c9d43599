import { describeProgress } from '../contract/model-wording.ts';
import type { PullOptions } from '../models/fetching.ts';
import type { Session } from './session.ts';

/** Shows a download as `progress` events to scripts, and as one changing line to people. */
export function downloadReporter(session: Session): Pick<PullOptions, 'signal' | 'onProgress'> {
  return {
    signal: session.signal,
    onProgress(progress) {
      session.print({ type: 'progress', ...progress });
      if (!progress.waitingFor) session.progress(`Downloading: ${describeProgress(progress)}`);
      else if (!session.isJson()) session.tell(progress.waitingFor);
    },
  };
}
