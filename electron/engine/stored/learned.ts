import type { DatabaseSync } from 'node:sqlite';
import type { Hardware } from '../../contract/hardware.ts';
import type { LoadSettings } from '../../contract/plan.ts';
import type { SpeedSample } from '../../planner/measured-speed.ts';
import type { Restrictions } from '../../planner/restrictions.ts';
import type { Tuning } from '../../planner/types.ts';

/** The remedies that worked for one model on one setup. */
export interface Cure {
  restrictions: Restrictions;
  actions: string[];
  /** The user's settings when the crash happened. */
  settings: LoadSettings;
}

/** What Headroom has learned about running one model on this computer. */
interface Kinds {
  cure: Cure;
  tuning: Tuning;
  speeds: SpeedSample[];
}

export interface Scope {
  /** The model's fingerprint. */
  model: string;
  /** Choosing another backend shows other devices, which is no change to the computer. */
  backendSetting: string;
  setup: string;
}

export interface Learned {
  /** Drops what was learned on another setup. */
  recall<Kind extends keyof Kinds>(scope: Scope, kind: Kind): Kinds[Kind] | null;
  remember<Kind extends keyof Kinds>(scope: Scope, kind: Kind, value: Kinds[Kind]): void;
  forget(model: string, kind: keyof Kinds): void;
}

/** The GPUs, their drivers and the engine. When one of them changes, so may everything learned. */
export function describeSetup({ gpus }: Hardware, engineId: string): string {
  return JSON.stringify([engineId, ...gpus.map(({ backend, name, driver }) => [backend, name, driver])]);
}

export function createLearned(db: DatabaseSync): Learned {
  return {
    recall({ model, backendSetting, setup }, kind) {
      const where = 'WHERE model = ? AND kind = ? AND backend_setting = ?';
      const row = db.prepare(`SELECT setup, lesson FROM lessons ${where}`).get(model, kind, backendSetting);
      if (row?.setup === setup) return JSON.parse(String(row.lesson));
      if (row) db.prepare(`DELETE FROM lessons ${where}`).run(model, kind, backendSetting);
      return null;
    },
    remember({ model, backendSetting, setup }, kind, value) {
      const insert =
        'INSERT OR REPLACE INTO lessons (model, kind, backend_setting, setup, lesson) VALUES (?, ?, ?, ?, ?)';
      db.prepare(insert).run(model, kind, backendSetting, setup, JSON.stringify(value));
    },
    forget(model, kind) {
      db.prepare('DELETE FROM lessons WHERE model = ? AND kind = ?').run(model, kind);
    },
  };
}
