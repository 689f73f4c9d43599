import type { DatabaseSync } from 'node:sqlite';
import type { Hardware } from '../../contract/hardware.ts';
import type { Tuning } from '../../planner/types.ts';
import type { Cure } from '../cure.ts';

/** What Headroom has learned about running one model on this computer. */
interface LessonKinds {
  cure: Cure;
  tuning: Tuning;
}

export interface LessonScope {
  /** The model's fingerprint. */
  model: string;
  /** Choosing another backend shows other devices, which is no change to the computer. */
  backendSetting: string;
  setup: string;
}

export interface Lessons {
  /** Drops a lesson from another setup. */
  recall<Kind extends keyof LessonKinds>(scope: LessonScope, kind: Kind): LessonKinds[Kind] | null;
  remember<Kind extends keyof LessonKinds>(scope: LessonScope, kind: Kind, lesson: LessonKinds[Kind]): void;
  forget(model: string, kind: keyof LessonKinds): void;
}

/** The GPUs, their drivers and the engine. When one of them changes, so may everything learned. */
export function describeSetup({ gpus }: Hardware, engineId: string): string {
  return JSON.stringify([engineId, ...gpus.map(({ backend, name, driver }) => [backend, name, driver])]);
}

export function createLessons(db: DatabaseSync): Lessons {
  return {
    recall({ model, backendSetting, setup }, kind) {
      const where = 'WHERE model = ? AND kind = ? AND backend_setting = ?';
      const row = db.prepare(`SELECT setup, lesson FROM lessons ${where}`).get(model, kind, backendSetting);
      if (row?.setup === setup) return JSON.parse(String(row.lesson));
      if (row) db.prepare(`DELETE FROM lessons ${where}`).run(model, kind, backendSetting);
      return null;
    },
    remember({ model, backendSetting, setup }, kind, lesson) {
      const insert =
        'INSERT OR REPLACE INTO lessons (model, kind, backend_setting, setup, lesson) VALUES (?, ?, ?, ?, ?)';
      db.prepare(insert).run(model, kind, backendSetting, setup, JSON.stringify(lesson));
    },
    forget(model, kind) {
      db.prepare('DELETE FROM lessons WHERE model = ? AND kind = ?').run(model, kind);
    },
  };
}
