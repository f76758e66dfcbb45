import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { bracketMatching } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { searchKeymap } from '@codemirror/search';
import { Annotation, Compartment, EditorState, type Extension, Transaction } from '@codemirror/state';
import { EditorView, keymap, lineNumbers, placeholder as placeholderText } from '@codemirror/view';
import { type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef, useState } from 'react';
import { look } from './look';

/** Offsets count UTF-16 units, as JavaScript does. */
export interface CodeProblem {
  from: number;
  to: number;
  severity: 'error' | 'warning';
  message: string;
}

export interface CodeEditorProps {
  label: string;
  value: string;
  /** Without it the text is read-only. */
  onChange?: (text: string) => void;
  onBlur?: () => void;
  /** A `field` grows with its text. A `page` fills its parent, and has line numbers and search. */
  variant?: 'field' | 'page';
  placeholder?: string;
  problems?: readonly CodeProblem[];
  /** Keep it the same object between renders. */
  extensions?: Extension;
  viewRef?: Ref<EditorView | undefined>;
}

const fromOutside = Annotation.define<true>();
const settings = new Compartment();
const basics = [look, history(), bracketMatching(), keymap.of([...defaultKeymap, ...historyKeymap])];
const byVariant = { field: EditorView.lineWrapping, page: [lineNumbers(), keymap.of(searchKeymap)] };

/** Replaces only what differs, so that the cursor and the scroll stay. */
function showText(view: EditorView, text: string): void {
  const old = view.state.doc.toString();
  const next = view.state.toText(text).toString();
  if (old === next) return;
  const shorter = Math.min(old.length, next.length);
  let from = 0;
  let tail = 0;
  while (from < shorter && old[from] === next[from]) from++;
  while (from + tail < shorter && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  view.dispatch({
    changes: { from, to: old.length - tail, insert: next.slice(from, next.length - tail) },
    annotations: [fromOutside.of(true), Transaction.addToHistory.of(false)],
  });
}

export function CodeEditor(props: CodeEditorProps) {
  const { label, value, onChange, onBlur, variant = 'field', placeholder, problems, extensions, viewRef } = props;
  const parent = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  // Texts that were reported and have not come back as `value`. One that comes late must not undo later typing.
  const unechoed = useRef<string[]>([]);
  const isReadOnly = onChange === undefined;
  useImperativeHandle(viewRef, () => view, [view]);

  const report = useEffectEvent((text: string) => {
    unechoed.current.push(text);
    onChange?.(text);
  });
  const initialText = useEffectEvent(() => value);

  useEffect(() => {
    const listener = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      if (docChanged && !transactions.some((each) => each.annotation(fromOutside))) report(state.doc.toString());
    });
    const created = new EditorView({
      parent: parent.current ?? undefined,
      doc: initialText(),
      extensions: [settings.of([]), basics, listener],
    });
    setView(created);
    return () => created.destroy();
  }, []);

  useEffect(() => {
    view?.dispatch({
      effects: settings.reconfigure([
        extensions ?? [],
        byVariant[variant],
        placeholder ? placeholderText(placeholder) : [],
        EditorState.readOnly.of(isReadOnly),
        EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
      ]),
    });
  }, [view, extensions, variant, placeholder, isReadOnly, label]);

  useEffect(() => {
    const echo = unechoed.current.lastIndexOf(value);
    unechoed.current = echo < 0 ? [] : unechoed.current.slice(echo + 1);
    if (view && echo < 0) showText(view, value);
  }, [view, value]);

  useEffect(() => {
    if (!view) return;
    const within = (offset: number) => Math.min(offset, view.state.doc.length);
    const marks = (problems ?? []).map((each) => ({ ...each, from: within(each.from), to: within(each.to) }));
    view.dispatch(setDiagnostics(view.state, marks));
  }, [view, problems]);

  return <div ref={parent} className="code-editor" data-variant={variant} onBlur={onBlur} />;
}
