import type { KeyboardEvent } from 'react';

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

/** The search box and each row of the sidebar are marked `data-stop`. */
function stopBeside(from: EventTarget, step: number): HTMLElement | undefined {
  const stops = [...document.querySelectorAll<HTMLElement>('[data-stop]')];
  const at = stops.indexOf(from as HTMLElement);
  return at < 0 ? undefined : stops[at + step];
}

export function moveFocusWithArrows(event: KeyboardEvent): void {
  const step = STEPS[event.key];
  const next = step && !event.nativeEvent.isComposing && stopBeside(event.target, step);
  if (!next) return;
  event.preventDefault();
  next.focus();
}

/** For a row that is about to go. */
export function focusNeighbour(row: HTMLElement): void {
  (stopBeside(row, 1) ?? stopBeside(row, -1))?.focus();
}
