import type { AnswerEvent } from '../contract/answer.ts';
import { describeCrash } from '../contract/crash-words.ts';
import { HeadroomError } from '../contract/errors.ts';
import type { Session } from './session.ts';

/** Tells of a crash on standard error. */
export function tellCrash(
  session: Session,
  { reportId, diagnosis, action }: Extract<AnswerEvent, { type: 'crash' }>,
): void {
  const facts = session.services().engine.reports.get(reportId)?.attempts.at(-1)?.facts;
  if (!facts || !action) return;
  session.tell(`\nModel process crashed. ${describeCrash(facts, diagnosis.cause).happened} ${action}`);
}

/** Runs work on the engine, and tells each of its notices once, on standard error. */
export async function withNotices<T>(session: Session, work: () => Promise<T>): Promise<T> {
  const { activity } = session.services().engine;
  const told = new Set<string>();
  const unsubscribe = activity.subscribe(() => {
    for (const notice of new Set(activity.get().notices)) {
      if (!told.has(notice)) session.tell(notice);
      told.add(notice);
    }
  });
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof HeadroomError) || error.cause !== 'model-too-big') throw error;
    throw new HeadroomError(error.cause, `${error.message} Add --force to load it anyway.`);
  } finally {
    unsubscribe();
  }
}
