import type { MenuItemConstructorOptions as Item } from 'electron';

export type MenuCommand = 'new-chat' | 'search' | 'models' | 'settings' | 'toggle-sidebar' | 'import-chats';

export interface MenuActions {
  send(command: MenuCommand): void;
  openModel(): void;
  showAbout(): void;
  showDataFolder(): void;
  /** Null in a build without a release page. */
  checkForUpdates: (() => void) | null;
}

const SEPARATOR: Item = { type: 'separator' };

/** macOS keeps About, Settings and Quit in the app's own menu; elsewhere they go under File and Help. */
export function menuTemplate(actions: MenuActions, platform: NodeJS.Platform): Item[] {
  const isMac = platform === 'darwin';
  const command = (id: MenuCommand, label: string, accelerator?: string): Item => ({
    id,
    label,
    accelerator,
    click: () => actions.send(id),
  });
  const settings = command('settings', 'Settings…', 'CmdOrCtrl+,');
  const about: Item = { id: 'about', label: 'About Headroom', click: actions.showAbout };
  const updates: Item[] = actions.checkForUpdates
    ? [{ id: 'check-for-updates', label: 'Check for updates…', click: actions.checkForUpdates }]
    : [];

  const appMenu: Item = {
    role: 'appMenu',
    submenu: groups(
      [about, ...updates],
      [settings],
      [{ role: 'services' }],
      [{ role: 'hide' }, { role: 'hideOthers' }, { role: 'unhide' }],
      [{ role: 'quit' }],
    ),
  };
  const file = groups(
    [
      command('new-chat', 'New chat', 'CmdOrCtrl+N'),
      { id: 'open-model', label: 'Open model…', accelerator: 'CmdOrCtrl+O', click: actions.openModel },
      command('import-chats', 'Import chats…'),
    ],
    isMac ? [] : [settings],
    [{ role: isMac ? 'close' : 'quit' }],
  );
  const view = groups(
    [
      command('search', 'Search chats', 'CmdOrCtrl+K'),
      command('models', 'Models', 'CmdOrCtrl+L'),
      command('toggle-sidebar', 'Show or hide sidebar', 'CmdOrCtrl+B'),
    ],
    [{ role: 'resetZoom' }, { role: 'zoomIn', accelerator: 'CmdOrCtrl+=' }, { role: 'zoomOut' }],
    [{ role: 'togglefullscreen' }],
  );
  const help = groups(
    [{ id: 'data-folder', label: 'Open data folder', click: actions.showDataFolder }],
    isMac ? [] : [...updates, about],
  );

  const shared: Item[] = [{ label: '&File', submenu: file }, { role: 'editMenu' }, { label: '&View', submenu: view }];
  const helpMenu: Item = { role: 'help', label: '&Help', submenu: help };
  return isMac ? [appMenu, ...shared, { role: 'windowMenu' }, helpMenu] : [...shared, helpMenu];
}

function groups(...lists: Item[][]): Item[] {
  return lists
    .filter((list) => list.length > 0)
    .flatMap((list) => [SEPARATOR, ...list])
    .slice(1);
}
