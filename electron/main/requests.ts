import type { AppRequest } from '../contract/app.ts';
import { createChanges, follow } from '../contract/observable.ts';

const waiting: AppRequest[] = [];
const changes = createChanges();
const listening = Promise.withResolvers<void>();

/** The page starts to take requests once it has drawn its first frame. */
export const pageIsDrawn = listening.promise;

/** A request waits until the page is there to take it, as a file named at launch must. */
export function askWindow(request: AppRequest): void {
  waiting.push(request);
  changes.notify();
}

export async function* takeRequests(signal?: AbortSignal): AsyncGenerator<AppRequest> {
  listening.resolve();
  for await (const batch of follow({ get: () => waiting.splice(0), subscribe: changes.subscribe }, signal))
    yield* batch;
}
