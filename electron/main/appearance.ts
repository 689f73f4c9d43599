import type { DatabaseSync } from 'node:sqlite';
import { nativeTheme } from 'electron';
import { type Appearance, appearanceSchema } from '../contract/app.ts';
import { type Preference, preference } from '../store/preference.ts';

/** `--color-canvas` of renderer/ui/theme.css. */
const CANVAS = { light: '#ffffff', dark: '#1b1c1e' };

export function savedAppearance(db: DatabaseSync): Preference<Appearance> {
  return preference(db, 'appearance', appearanceSchema, { theme: 'system', textSize: 'normal' });
}

/** Menus, dialogs and the title bar follow the theme too. */
export function applyTheme({ theme }: Appearance): void {
  nativeTheme.themeSource = theme;
}

export function backgroundColor(): string {
  return nativeTheme.shouldUseDarkColors ? CANVAS.dark : CANVAS.light;
}
