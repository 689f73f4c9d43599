import type { Appearance } from '../../electron/contract/app.ts';
import { rpc } from '../rpc.ts';
import { createStore } from '../store.ts';

export const appearance = createStore<Appearance>({ theme: 'system', textSize: 'normal' });

export function showAppearance(value: Appearance): void {
  appearance.set(value);
  Object.assign(document.documentElement.dataset, value);
}

export async function changeAppearance(change: Partial<Appearance>): Promise<void> {
  showAppearance({ ...appearance.get(), ...change });
  await rpc.app.saveAppearance(appearance.get());
}
