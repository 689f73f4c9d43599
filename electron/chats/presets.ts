import type { DatabaseSync } from 'node:sqlite';
import * as z from 'zod';
import { type Preset, presetSchema } from '../contract/chats.ts';
import { preference } from '../store/preference.ts';

const STARTING_PRESETS: Preset[] = [
  { name: 'Precise', settings: { systemPrompt: '', sampling: { temperature: 0.2 } } },
  { name: 'Creative', settings: { systemPrompt: '', sampling: { temperature: 1.1, minP: 0.05 } } },
  { name: 'Brief', settings: { systemPrompt: 'Answer as briefly as the question allows.', sampling: {} } },
];

export interface Presets {
  list(): Preset[];
  save(preset: Preset): void;
  delete(name: string): void;
}

export function createPresets(db: DatabaseSync): Presets {
  const saved = preference(db, 'chatPresets', z.array(presetSchema), STARTING_PRESETS);
  const without = (name: string): Preset[] => saved.get().filter((preset) => preset.name !== name);
  return {
    list: saved.get,
    save: (preset) => saved.set([...without(preset.name), preset]),
    delete: (name) => saved.set(without(name)),
  };
}
