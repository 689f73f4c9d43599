import type { HostCalls, JobId } from '../protocol/calls.ts';
import { type Refusal, RefusalError } from '../protocol/errors.ts';
import type { Gpu } from '../protocol/hardware.ts';
import { listBackends, openEngine } from './engine.ts';
import type { Job } from './job.ts';
import type { Addon } from './stock/addon.ts';
import { dryRun, readMemory } from './stock/allocate.ts';
import { Answer } from './stock/answer.ts';
import { embed } from './stock/embed.ts';
import { measureBandwidth, rankNextTokens, timeModel } from './stock/measurements.ts';
import { describeModel, loadModel, type Model, type Report } from './stock/model.ts';
import { Prompt } from './stock/prompt.ts';

export function createHost(report: Report): HostCalls {
  let engine: { addon: Addon; threads: number; gpus: Gpu[] } | undefined;
  let model: Model | undefined;
  const stoppers = new Map<JobId, () => void>();
  let idle: Promise<unknown> = Promise.resolve();

  const opened = (): NonNullable<typeof engine> => engine ?? fail('The engine is not open.');
  const loaded = (): Model => model ?? fail('No model is loaded.');

  /** A stopped answer resolves before the engine has left its batch, so the next call may have to wait. */
  function inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = idle.then(work);
    idle = result.catch(() => {});
    return result;
  }

  function runJob<T>(id: JobId, work: (job: Job) => Promise<T>, stopped?: (job: Job) => T): Promise<T | Refusal> {
    const stopping = new AbortController();
    const job: Job = {
      signal: stopping.signal,
      report: (event) => job.signal.aborted || report({ ...event, job: id }),
    };
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    stoppers.set(id, () => {
      if (stopped) resolve(stopped(job));
      else reject(new RefusalError('cancelled', 'Stopped before it was done.'));
      stopping.abort();
      model?.sequence.interrupt();
    });
    inTurn(() => work(job)).then(resolve, reject);
    return orRefusal(() => promise.finally(() => stoppers.delete(id)));
  }

  return {
    backends: async (engineFolder) => listBackends(engineFolder),

    async open({ engineFolder, backend, threads }) {
      const { addon, opened: description } = await openEngine(engineFolder, backend);
      engine = { addon, threads, gpus: description.gpus };
      return description;
    },

    measure: (options) => inTurn(() => dryRun(opened().addon, options)),
    measureBandwidth: () => inTurn(async () => measureBandwidth(opened().addon, opened().threads, opened().gpus)),

    load: (options) =>
      inTurn(async () => {
        const previous = model;
        model = undefined;
        await previous?.context.dispose();
        await previous?.model.dispose();
        model = await loadModel(opened().addon, options, report);
        return { traits: describeModel(model), memory: readMemory(model.addon, model.model, model.context) };
      }),

    countPrompt: (request) =>
      orRefusal(async () => new Prompt(request, loaded().format, loaded().vocabulary).tokens.length),
    countTokens: async (texts) => texts.map((text) => loaded().vocabulary.encodeText(text).length),

    answer: (id, request, attempt = {}) => {
      let answer: Answer | undefined;
      const make = (job: Job): Answer => (answer ??= new Answer(loaded(), request, attempt, job));
      return runJob(
        id,
        (job) => make(job).run(),
        (job) => make(job).stopped(),
      );
    },
    embed: (id, texts) => runJob(id, (job) => embed(loaded(), texts, job)),
    nextTokens: (id, request) => runJob(id, (job) => rankNextTokens(loaded(), request, job)),
    time: (id, size) => runJob(id, (job) => timeModel(loaded(), size, job)),
    stop: async (id) => stoppers.get(id)?.(),
  };
}

async function orRefusal<T>(work: () => Promise<T>): Promise<T | Refusal> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof RefusalError) return { refused: { cause: error.cause, message: error.message } };
    throw error;
  }
}

function fail(message: string): never {
  throw new Error(message);
}
