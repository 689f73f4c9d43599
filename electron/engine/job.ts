import type { OpenedEngine } from '../../native/protocol/calls.ts';
import type { AnswerEvent } from '../contract/answer.ts';
import type { EngineState } from '../contract/engine.ts';

/** One piece of work's turn with the model process, and its ways to report. */
export interface Job {
  signal: AbortSignal;
  /** To whoever asked for the work. */
  emit(event: AnswerEvent): void;
  /** To the window's badge. */
  show(state: EngineState): void;
  opened(engine: OpenedEngine): void;
}
