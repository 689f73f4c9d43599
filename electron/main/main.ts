import { join } from 'node:path';
import { app, dialog, powerMonitor } from 'electron';
import { toFailure } from '../contract/errors.ts';
import { locateRuntime } from '../runtime.ts';
import { createServices, dataFolder, type Services } from '../services.ts';
import { applyTheme, savedAppearance } from './appearance.ts';
import { withUsableDatabase } from './database-dialog.ts';
import { attachDesktop, claimDesktop, windowPlace } from './desktop/index.ts';
import { lockDown } from './lockdown.ts';
import { registerPageScheme, servePage } from './page.ts';
import { askWindow } from './requests.ts';
import { createRouter } from './routes/index.ts';
import { createSecretStore } from './secrets.ts';
import { serveRoutes } from './transport.ts';
import { createWindow } from './window.ts';

const home = dataFolder(process.env);

if (claimDesktop(home)) {
  registerPageScheme();
  lockDown();
  app.whenReady().then(start).catch(giveUp);
} else {
  app.quit();
}

async function start(): Promise<void> {
  const surroundings = { home, runtime: locateRuntime(), secrets: createSecretStore(home), env: process.env };
  const services = await withUsableDatabase(home, () => createServices(surroundings));
  if (!services) return app.quit();
  const { db, runtime } = services.core;
  closeAtQuit(services);

  servePage(join(import.meta.dirname, 'renderer'));
  applyTheme(savedAppearance(db).get());
  const window = createWindow(windowPlace(db));
  serveRoutes(window.webContents, createRouter(services));
  attachDesktop({
    window,
    db,
    runtime,
    openModel: (path) => askWindow({ type: 'open', path }),
    send: (id) => askWindow({ type: 'command', id }),
  });

  powerMonitor.on('resume', () => services.engine.wake());
  window.webContents.once('did-finish-load', () => {
    services.selection.restore();
    void services.apiSwitch.resume();
  });
}

/** Electron doesn't wait for a listener, so quitting is put off until everything is saved and stopped. */
function closeAtQuit(services: Services): void {
  app.once('will-quit', (event) => {
    event.preventDefault();
    void services.close().finally(() => app.exit());
  });
}

function giveUp(error: unknown): void {
  console.error(error);
  dialog.showErrorBox("Headroom can't start", toFailure(error).message);
  app.exit(1);
}
