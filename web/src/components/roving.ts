import type { KeyboardEvent } from 'react';

/** Moves the focus among the elements that `selector` finds in the event's handler, by arrow keys, Home and End. */
export function moveFocus(event: KeyboardEvent, selector: string, axis: 'across' | 'down'): HTMLElement | undefined {
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>(selector)];
  const at = items.findIndex((item) => item === document.activeElement);
  const [back, forth] = axis === 'across' ? ['ArrowLeft', 'ArrowRight'] : ['ArrowUp', 'ArrowDown'];
  const index = { [back]: Math.max(at, 0) - 1, [forth]: (at + 1) % items.length, Home: 0, End: -1 }[event.key];
  if (index === undefined) return undefined;
  event.preventDefault();
  const next = items.at(index);
  next?.focus();
  return next;
}
