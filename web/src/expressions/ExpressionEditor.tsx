import './expressions.css';
import { closeBrackets, closeBracketsKeymap } from '@codemirror/autocomplete';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, keymap, tooltips } from '@codemirror/view';
import { useEffect, useMemo, useState } from 'react';
import { call, callOnSaved } from '../api/client';
import { useDrafts } from '../api/drafts';
import { useRequest } from '../api/useCall';
import { CodeEditor, DiagnosticList } from '../components';
import { setTokens, tokenColours } from './colours';
import { completionAt } from './completion';
import { Signature, Values } from './ExpressionHelp';
import { HelpPanel } from './HelpPanel';
import type { SignatureHelp, Trial } from './model';
import type { ExpressionSite } from './site';
import { usePausedText } from './usePausedText';

export interface ExpressionEditorProps {
  /** The accessible name. The caller shows the visible one. */
  label: string;
  value: string;
  /** Called when typing pauses and when the focus leaves, with the text as it stands, which may not parse. */
  onChange: (text: string) => void;
  site: ExpressionSite;
  /** Otherwise only Shift+Enter starts a line. */
  multiline?: boolean;
  placeholder?: string;
  id?: string;
}

function editing(site: ExpressionSite, multiline: boolean, onCursor: (before: string) => void): Extension {
  // A pipeline's string may be plain text, in which a bracket or a quote need not be closed.
  const closing = { brackets: site.language === 'flow' ? ['(', '[', "'"] : [] };
  return [
    completionAt(site),
    tokenColours,
    closeBrackets(),
    EditorState.languageData.of(() => [{ closeBrackets: closing }]),
    keymap.of([...closeBracketsKeymap, { key: 'Enter', run: () => !multiline }]),
    tooltips({ position: 'fixed' }),
    EditorView.updateListener.of(({ state, selectionSet, docChanged, focusChanged }) => {
      if (selectionSet || docChanged || focusChanged) onCursor(state.sliceDoc(0, state.selection.main.head));
    }),
  ];
}

/** For both languages. All that it knows of either comes from the server. */
export function ExpressionEditor({ label, value, onChange, site, multiline, placeholder, id }: ExpressionEditorProps) {
  const { text, type, report } = usePausedText(value, onChange);
  const [view, setView] = useState<EditorView | null>();
  const [isFocused, setFocused] = useState(false);
  const [before, setBefore] = useState('');
  const siteKey = JSON.stringify(site);
  const extensions = useMemo(
    () => editing(JSON.parse(siteKey) as ExpressionSite, multiline ?? false, setBefore),
    [siteKey, multiline],
  );

  const isExpression = site.language === 'flow' ? text !== '' : text.includes('@');
  const revision = useDrafts((state) => state.revision);
  const { data: checked } = useRequest(
    isExpression ? `${revision} ${siteKey} ${text}` : null,
    async (signal) => ({ text, trial: await call<Trial>('expressions/check', { site, text }, signal) }),
    // A form may have dozens, and the one that is being typed in comes first.
    { delay: isFocused ? 60 : 700 },
  );
  const { data: signature } = useRequest(
    isExpression && isFocused ? `${site.language} ${before}` : null,
    (signal) => callOnSaved<SignatureHelp>('expressions/signature', { site, before }, signal),
    { delay: 40 },
  );

  const trial = checked?.trial;
  useEffect(() => {
    if (checked === undefined || checked.text === view?.state.doc.toString())
      view?.dispatch({ effects: setTokens.of(checked?.trial.tokens ?? []) });
  }, [view, checked]);
  const marks = useMemo(
    () => trial?.problems.map(({ from, to, diagnostic }) => ({ from, to, ...diagnostic })),
    [trial],
  );
  const problems = <DiagnosticList diagnostics={trial?.problems.map((problem) => problem.diagnostic) ?? []} />;

  return (
    <div
      id={id}
      className="expression"
      data-multiline={multiline || undefined}
      data-invalid={marks?.some((mark) => mark.severity === 'error') || undefined}
      onFocus={() => setFocused(true)}
    >
      <CodeEditor
        label={label}
        value={text}
        onChange={type}
        onBlur={() => {
          report();
          setFocused(false);
        }}
        placeholder={placeholder}
        problems={marks}
        extensions={extensions}
        viewRef={setView}
      />
      <div aria-live="polite">{problems}</div>
      {isFocused && view && (
        <HelpPanel anchor={view.dom}>
          {signature && <Signature help={signature} />}
          {trial?.problems.length === 0 && <Values label={label} trial={trial} />}
        </HelpPanel>
      )}
    </div>
  );
}
