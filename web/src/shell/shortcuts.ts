import { useEffect, useEffectEvent } from 'react';
import type { ResourceRef } from '../api/types';
import { notify } from '../components';
import { redo, undo } from './documents';
import { useText } from './messages';
import { save, saveAll } from './saving';
import { focusSearch, toggleSidebar } from './Sidebar';

/** A field that applies its text only when it is left must do so before a save or a reload. */
function commitFocusedField(): void {
  const focused = document.activeElement;
  if (!(focused instanceof HTMLElement)) return;
  focused.blur();
  focused.focus();
}

/** Saves one document, or all, and says so. */
export async function saveAndTell(resource?: ResourceRef): Promise<void> {
  commitFocusedField();
  if (await (resource ? save(resource) : saveAll())) notify(useText.now('saved'));
}

function isTyping(target: EventTarget | null): boolean {
  return target instanceof Element && target.matches('input:not([type=checkbox]), textarea, .cm-content');
}

export function useShortcuts(resource: ResourceRef | undefined): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
    const hasHistory = resource && !isTyping(event.target) && !document.querySelector('dialog[open]');
    const action = {
      s: () => void saveAndTell(event.shiftKey ? undefined : resource),
      k: focusSearch,
      b: toggleSidebar,
      z: hasHistory && (() => (event.shiftKey ? redo : undo)(resource)),
      y: hasHistory && (() => redo(resource)),
    }[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    addEventListener('keydown', listener, true);
    addEventListener('beforeunload', commitFocusedField);
    return () => {
      removeEventListener('keydown', listener, true);
      removeEventListener('beforeunload', commitFocusedField);
    };
  }, []);
}
