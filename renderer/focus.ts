/** Waits two frames: a dialog that has just closed gives the focus back in the first. */
export function focusWhenShown(selector: string): void {
  requestAnimationFrame(() => requestAnimationFrame(() => document.querySelector<HTMLElement>(selector)?.focus()));
}

export function focusComposer(): void {
  focusWhenShown('#composer');
}
