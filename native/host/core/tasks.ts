import { RefusalError } from '../../protocol/errors.ts';
import { CHECKPOINTS_PER_SLOT, type LoadOptions, type MemoryBreakdown } from '../../protocol/load.ts';
import { TEXT_INTERVAL_MS } from '../job.ts';
import type { Report } from '../loop.ts';
import { adaptThreads } from '../threads/adapt.ts';
import type { Core, CoreAddon, CoreOptions, News, TaskNews, TaskRequest } from './addon.ts';

export const coreOptions = (options: LoadOptions): CoreOptions => ({ ...options, checkpoints: CHECKPOINTS_PER_SLOT });

export interface Tasks {
  core: Core;
  memory: MemoryBreakdown;
  /**
   * Resolves with a task's last news, or with the news on which `hear` returned true.
   * It throws at once for a request that can't start, and rejects with the signal's reason when that aborts.
   */
  run(request: TaskRequest, signal: AbortSignal, hear?: (news: TaskNews) => boolean | void): Promise<TaskNews>;
  close(): void;
}

/** Loads a model into a core, and hands the core's news to the tasks that they are about. */
export async function startTasks(addon: CoreAddon, options: LoadOptions, report: Report): Promise<Tasks> {
  const listeners = new Map<number, { hear(news: TaskNews): void; fail(error: unknown): void }>();
  const loading = Promise.withResolvers<MemoryBreakdown>();
  let stage: News['stage'] = 'loading';
  let failure: Error | undefined;
  let nextLook: NodeJS.Timeout | undefined;
  const core = addon.startCore(coreOptions(options), look);
  const isWorking = (): boolean => stage !== 'ready' || listeners.size > 0;
  const threads =
    options.adaptsThreads && options.threads > 1 ? adaptThreads(core, options.threads, isWorking) : undefined;

  function look(): void {
    clearTimeout(nextLook);
    const news = core.takeNews();
    if (stage === 'loading') report({ type: 'loading', ratio: news.ratio });
    if (stage === 'loading' && (news.stage === 'warmup' || news.stage === 'ready')) report({ type: 'warmup' });
    stage = news.stage;
    if (stage === 'ready') loading.resolve(news.memory);
    for (const each of news.tasks) listeners.get(each.id)?.hear(each);
    if (stage === 'failed') {
      loading.reject((failure = new Error(news.message)));
      for (const listener of listeners.values()) listener.fail(failure);
    }
    // Passing text on stalls the CPU's threads, so several answers there share the updates that one would get.
    const sharers = options.threads > 1 ? Math.max(listeners.size, 1) : 1;
    if (news.tasks.length > 0) nextLook = setTimeout(look, TEXT_INTERVAL_MS * Math.min(sharers, options.slots));
  }

  const run: Tasks['run'] = (request, signal, hear) => {
    if (failure || signal.aborted) return Promise.reject(failure ?? signal.reason);
    if (listeners.size === 0) threads?.workBegins();
    const id = core.start(request);
    const { promise, resolve, reject } = Promise.withResolvers<TaskNews>();
    const stop = (): void => fail(signal.reason);

    function leave(): void {
      listeners.delete(id);
      signal.removeEventListener('abort', stop);
      core.cancel(id);
    }
    function fail(error: unknown): void {
      leave();
      reject(error);
    }
    signal.addEventListener('abort', stop);
    listeners.set(id, {
      fail,
      hear(news) {
        try {
          if (hear?.(news) !== true && news.ending === '') return;
          if (news.ending === 'refused') throw new RefusalError('invalid-input', news.message);
          leave();
          resolve(news);
        } catch (error) {
          fail(error);
        }
      },
    });
    return promise;
  };

  function close(): void {
    clearTimeout(nextLook);
    threads?.stop();
    core.close();
  }

  try {
    return { core, memory: await loading.promise, run, close };
  } catch (error) {
    close();
    throw error;
  }
}
