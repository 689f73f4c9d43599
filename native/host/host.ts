import { HeadroomError, toFailure } from '../../electron/contract/errors.ts';
import type { Gpu } from '../../electron/contract/hardware.ts';
import type { Addon } from './addon.ts';
import { dryRun, readMemory } from './allocate.ts';
import { Answer } from './answer.ts';
import { embed } from './embed.ts';
import { listBackends, openEngine } from './engine.ts';
import { measureBandwidth, rankNextTokens, timeModel } from './measurements.ts';
import { describeModel, loadModel, type Model, type Report } from './model.ts';
import { Prompt } from './prompt.ts';
import type { HostAnswer, HostCalls, Refusal } from './protocol.ts';

export function createHost(report: Report): HostCalls {
  let engine: { addon: Addon; threads: number; gpus: Gpu[] } | undefined;
  let model: Model | undefined;
  let stopAnswer: (() => void) | undefined;
  let idle: Promise<unknown> = Promise.resolve();

  const opened = (): NonNullable<typeof engine> => engine ?? fail('The engine is not open.');
  const loaded = (): Model => model ?? fail('No model is loaded.');

  /** A stopped answer resolves before the engine has left its batch, so the next call may have to wait. */
  function inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = idle.then(work);
    idle = result.catch(() => {});
    return result;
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

    answer: (request) =>
      orRefusal(() => {
        const answer = new Answer(loaded(), request, report);
        const { promise, resolve, reject } = Promise.withResolvers<HostAnswer>();
        stopAnswer = () => resolve(answer.stop());
        inTurn(() => answer.run()).then(resolve, reject);
        return promise.finally(() => (stopAnswer = undefined));
      }),

    stop: async () => stopAnswer?.(),
    embed: (texts) => orRefusal(() => inTurn(() => embed(loaded(), texts))),
    nextTokens: (request) => orRefusal(() => inTurn(() => rankNextTokens(loaded(), request, report))),
    time: (size) => inTurn(() => timeModel(loaded(), size, report)),
  };
}

async function orRefusal<T>(work: () => Promise<T>): Promise<T | Refusal> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof HeadroomError) return { refused: toFailure(error) };
    throw error;
  }
}

function fail(message: string): never {
  throw new Error(message);
}
