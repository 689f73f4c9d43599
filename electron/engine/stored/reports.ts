import type { DatabaseSync } from 'node:sqlite';
import type { CrashReport } from '../../contract/crashes.ts';
import { createChanges } from '../../contract/observable.ts';

/** Older reports stay, since a mark in an old chat still opens its own. */
const LISTED_REPORTS = 30;

export interface Reports {
  /** Newest first. */
  list(): CrashReport[];
  get(id: string): CrashReport | null;
  subscribe(listener: () => void): () => void;
  save(report: CrashReport): void;
}

export function createReports(db: DatabaseSync): Reports {
  const changes = createChanges();
  const underWay = new Set<string>();

  function parse(row: Record<string, unknown>): CrashReport {
    const report = JSON.parse(String(row.report)) as CrashReport;
    // A Headroom that was closed in mid-recovery never wrote the outcome.
    return report.outcome === 'recovering' && !underWay.has(report.id) ? { ...report, outcome: 'cancelled' } : report;
  }

  return {
    subscribe: changes.subscribe,
    list: () =>
      db.prepare('SELECT report FROM crash_reports ORDER BY rowid DESC LIMIT ?').all(LISTED_REPORTS).map(parse),
    get(id) {
      const row = db.prepare('SELECT report FROM crash_reports WHERE id = ?').get(id);
      return row ? parse(row) : null;
    },
    save(report) {
      if (report.outcome === 'recovering') underWay.add(report.id);
      else underWay.delete(report.id);
      db.prepare(
        'INSERT INTO crash_reports (id, report) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET report = excluded.report',
      ).run(report.id, JSON.stringify(report));
      changes.notify();
    },
  };
}
