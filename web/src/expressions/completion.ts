import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
  pickedCompletion,
} from '@codemirror/autocomplete';
import type { Extension } from '@codemirror/state';
import { type EditorView, keymap } from '@codemirror/view';
import { call } from '../api/client';
import type { Suggestion, Suggestions } from './model';
import type { ExpressionSite } from './site';

/** Leaves the cursor between the brackets, unless the function takes nothing. */
function insertCall({ label, detail }: Suggestion) {
  return (view: EditorView, completion: Completion, from: number, to: number) => {
    const hasBrackets = view.state.sliceDoc(to, to + 1) === '(';
    view.dispatch({
      changes: { from, to, insert: hasBrackets ? label : `${label}()` },
      selection: { anchor: from + label.length + (detail.startsWith('()') && !hasBrackets ? 2 : 1) },
      annotations: pickedCompletion.of(completion),
      userEvent: 'input.complete',
    });
  };
}

function completionOf(suggestion: Suggestion): Completion {
  const { label, kind, detail, doc, example } = suggestion;
  const isFunction = kind === 'function';
  return {
    label,
    detail,
    type: kind,
    info: [doc?.replaceAll('`', ''), example].filter(Boolean).join('\n') || undefined,
    boost: isFunction ? 0 : kind === 'property' ? 10 : 20,
    apply: isFunction ? insertCall(suggestion) : undefined,
  };
}

async function suggest(context: CompletionContext, site: ExpressionSite): Promise<CompletionResult | null> {
  const before = context.state.sliceDoc(0, context.pos);
  const asking = new AbortController();
  context.addEventListener('abort', () => asking.abort());
  // The editor's check reports whatever keeps the server from answering.
  const reply = await call<Suggestions>('expressions/complete', { site, before }, asking.signal).catch(() => undefined);
  if (!reply || reply.options.length === 0) return null;
  if (!context.explicit && reply.typed === '' && !/[.@{']$/.test(before)) return null;
  return {
    from: context.pos - reply.typed.length,
    options: reply.options.map(completionOf),
    validFor: (text) => text.startsWith(reply.typed) && /^[\p{L}\p{N}_]*$/u.test(text.slice(reply.typed.length)),
  };
}

export function completionAt(site: ExpressionSite): Extension {
  return [
    autocompletion({ override: [(context) => suggest(context, site)], maxRenderedOptions: 60 }),
    keymap.of([{ key: 'Tab', run: acceptCompletion }]),
  ];
}
