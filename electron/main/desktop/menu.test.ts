import { describe, expect, it } from 'vitest';
import { COMMANDS } from '../../contract/commands.ts';
import { menuTemplate } from './menu.ts';

const nothing = () => {};
const actions = { send: nothing, showAbout: nothing, showDataFolder: nothing, checkForUpdates: nothing };

describe.each(['linux', 'win32', 'darwin'])('on %s', (platform) => {
  const items = (changes = {}) =>
    menuTemplate({ ...actions, ...changes }, platform).flatMap((menu) => menu.submenu ?? []);

  it('offers every command once, and About', () => {
    const ids = items().flatMap(({ id }) => id ?? []);
    expect(ids.toSorted()).toEqual([...Object.keys(COMMANDS), 'about', 'check-for-updates', 'data-folder'].toSorted());
  });

  it('gives no shortcut to two items', () => {
    const shortcuts = items().flatMap(({ accelerator }) => accelerator ?? []);
    expect(new Set(shortcuts).size).toBe(shortcuts.length);
  });

  it('has no item for updates in a build without a release page', () => {
    expect(items({ checkForUpdates: null }).map(({ id }) => id)).not.toContain('check-for-updates');
  });
});
