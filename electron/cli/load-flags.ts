import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ZodType } from 'zod';
import { type LoadSettings, loadSettingsSchema } from '../contract/plan.ts';
import type { ModelChoice } from '../engine/engine-api.ts';

export interface LoadFlags {
  vram?: number;
  ram?: number;
  context?: number;
  gpuLayers?: number;
  threads?: number;
  backend?: LoadSettings['backend'];
  force?: boolean;
}

/** A parser for a flag's value, so that a bad number is a wrong call. */
export function numberFlag(schema: ZodType<number | undefined>, expected: string): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (!schema.safeParse(value).success) throw new InvalidArgumentError(`Give ${expected}.`);
    return value;
  };
}

/** Adds the settings that `plan`, `ask` and `serve` share with the window. */
export function withLoadFlags(command: Command): Command {
  const { vramMiB, ramMiB, contextSize, gpuLayers, threads, backend } = loadSettingsSchema.shape;
  return command
    .option('--vram <MIB>', 'the most GPU memory to use', numberFlag(vramMiB, 'a whole number of MiB'))
    .option('--ram <MIB>', 'the most system memory to use', numberFlag(ramMiB, 'a whole number of MiB above 0'))
    .option('--context <N>', 'a fixed context size, in tokens', numberFlag(contextSize, 'a whole number above 0'))
    .option('--gpu-layers <N>', 'how many layers go on the GPU', numberFlag(gpuLayers, 'a whole number, 0 or more'))
    .option('--threads <N>', 'how many CPU threads to use', numberFlag(threads, 'a whole number from 1 to 512'))
    .addOption(new Option('--backend <NAME>', 'where to run the model').choices(backend.unwrap().options))
    .option('--force', "load a model that doesn't seem to fit");
}

export function loadChoices(flags: LoadFlags): Omit<ModelChoice, 'path'> {
  const { vram: vramMiB, ram: ramMiB, context: contextSize, gpuLayers, threads, backend, force } = flags;
  return { settings: { vramMiB, ramMiB, contextSize, gpuLayers, threads, backend }, force };
}
