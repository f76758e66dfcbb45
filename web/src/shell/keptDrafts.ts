import type { ResourceRef } from '../api/types';
import { notify } from '../components';
import { contentOf, type DocumentState, freshState, isUnsaved, keyOf, putState, useDocuments } from './documents';
import { useText } from './messages';

type KeptDraft = ResourceRef & Pick<DocumentState, 'saved' | 'text'>;

/** Brings back the unsaved work on this factory from the browser's storage, and keeps it there from now on. */
export function keepDrafts(factoryId: string): void {
  const prefix = `millrace.draft.${factoryId}.`;
  const unkept = new Set<string>();

  for (const [key, value] of Object.entries<string>(localStorage)) {
    if (!key.startsWith(prefix)) continue;
    const draft = JSON.parse(value) as KeptDraft;
    const fresh = freshState(draft, draft.saved);
    putState(draft, { ...fresh, ...contentOf(draft.text), past: [fresh.properties] });
  }

  const keep = ({ kind, name, saved, text }: DocumentState) => {
    const key = keyOf({ kind, name });
    try {
      localStorage.setItem(prefix + key, JSON.stringify({ kind, name, saved, text } satisfies KeptDraft));
      unkept.delete(key);
    } catch {
      if (!unkept.has(key)) notify(useText.now('draftNotKept', { name }), 'danger');
      unkept.add(key);
    }
  };

  useDocuments.subscribe((now, before) => {
    for (const key of Object.keys({ ...before, ...now })) {
      const [state, earlier] = [now[key], before[key]];
      if (state === earlier) continue;
      if (state && isUnsaved(state)) {
        keep(state);
      } else if (earlier && isUnsaved(earlier)) {
        localStorage.removeItem(prefix + key);
        unkept.delete(key);
      }
    }
  });

  addEventListener('beforeunload', (event) => {
    if (unkept.size > 0) event.preventDefault();
  });
}
