import type { JobId } from '../../../native/protocol/calls.ts';
import type { AnswerEvent } from '../../contract/answer.ts';

/** One request to a model, from its arrival to its result. */
export interface Job {
  /** Rises in the order of arrival. */
  id: JobId;
  /** Someone waits for it at the window. */
  isUrgent: boolean;
  signal: AbortSignal;
  /** To whoever asked. */
  emit(event: AnswerEvent): void;
}
