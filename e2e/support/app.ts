import { _electron, type ElectronApplication, test as base } from '@playwright/test';
import { hasDisplay } from '../../electron/cli/window-program.ts';
import { loadSettingsSchema } from '../../electron/contract/plan.ts';
import { openDatabase } from '../../electron/store/database.ts';
import { preference } from '../../electron/store/preference.ts';
import { ensureElectron } from '../../scripts/lib/electron.ts';
import { type Launch, prepareApp } from '../../scripts/prepare.ts';
import { tempFolder } from './cli.ts';
import { need, Unavailable } from './need.ts';
import { type ChatPage, chatPage } from './page.ts';

const LAUNCH_TIMEOUT_MS = 120_000;

export interface AppOptions {
  /** The data folder. The default is a new, empty one. */
  home?: string;
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  args?: string[];
  /** Stands in for the project's folder. */
  appFolder?: string;
}

export interface App extends ChatPage {
  electron: ElectronApplication;
  home: string;
  close(): Promise<void>;
}

let prepared: Promise<Launch> | undefined;

/** Builds the app once. Rejects with `Unavailable` where no window can open. */
export function prepareWindow(): Promise<Launch> {
  return (prepared ??= (async () => {
    if (!hasDisplay()) throw new Unavailable('a display', 'Install xvfb.');
    await ensureElectron().catch((error: Error) => {
      throw new Unavailable('Electron', error.message);
    });
    return prepareApp();
  })());
}

/** Starts the real app, and waits until it takes a question. */
export async function launchApp(options: AppOptions = {}): Promise<App> {
  const { home = tempFolder(), env, args = [], appFolder } = options;
  const launch = await prepareWindow();
  defaultToOneThread(home);
  const electron = await _electron.launch({
    executablePath: launch.executablePath,
    args: [...(appFolder ? launch.args.with(0, appFolder) : launch.args), ...args],
    env: { ...process.env, HEADROOM_HOME: home, ...env } as Record<string, string>,
    colorScheme: null,
    timeout: LAUNCH_TIMEOUT_MS,
  });
  const window = chatPage(await electron.firstWindow({ timeout: LAUNCH_TIMEOUT_MS }));
  await window.composer.waitFor({ timeout: LAUNCH_TIMEOUT_MS });
  return { ...window, electron, home, close: () => electron.close() };
}

/** Playwright's `test` with `launch`, whose apps are closed when the test ends. */
export const test = base.extend<{ launch: typeof launchApp }>({
  async launch({}, provide) {
    await need(base, prepareWindow());
    const apps: App[] = [];
    await provide(async (options) => {
      const app = await launchApp(options);
      apps.push(app);
      return app;
    });
    await Promise.allSettled(apps.map((app) => app.close()));
  },
});

/** Tests share their cores, where the engine's spinning threads slow each other many times over. */
export function defaultToOneThread(home: string): void {
  const db = openDatabase(home);
  const settings = preference(db, 'engine.settings', loadSettingsSchema, {});
  settings.set({ threads: 1, ...settings.get() });
  db.close();
}
