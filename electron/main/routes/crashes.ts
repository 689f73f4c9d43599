import { writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { implement, type Router } from '@orpc/server';
import { app, BrowserWindow, clipboard, dialog } from 'electron';
import { crashesContract } from '../../contract/engine.ts';
import { HeadroomError } from '../../contract/errors.ts';
import { follow } from '../../contract/observable.ts';
import { writeReport } from '../../recovery/report-file.ts';
import type { Services } from '../../services.ts';

export function crashesRoutes({ engine: { reports } }: Services): Router<typeof crashesContract, object> {
  const route = implement(crashesContract);

  function reportText(id: string): string {
    const report = reports.get(id);
    if (!report) throw new HeadroomError('invalid-input', 'This crash report is no longer kept.');
    return writeReport(report, { homeFolder: homedir(), userName: basename(homedir()) });
  }

  return {
    watch: route.watch.handler(({ signal }) =>
      follow({ get: () => reports.list(), subscribe: (listener) => reports.subscribe(listener) }, signal),
    ),
    get: route.get.handler(({ input }) => reports.get(input.id)),
    copy: route.copy.handler(({ input }) => clipboard.writeText(reportText(input.id))),
    save: route.save.handler(async ({ input }) => {
      const text = reportText(input.id);
      const path = await askWhereToSave();
      if (path) await writeFile(path, text);
      return { saved: Boolean(path) };
    }),
  };
}

async function askWhereToSave(): Promise<string | null> {
  const options = {
    title: 'Save report',
    defaultPath: join(app.getPath('downloads'), 'headroom-crash-report.json'),
    filters: [{ name: 'Crash report', extensions: ['json'] }],
  };
  const window = BrowserWindow.getFocusedWindow();
  const { canceled, filePath } = await (window
    ? dialog.showSaveDialog(window, options)
    : dialog.showSaveDialog(options));
  return canceled ? null : filePath;
}
