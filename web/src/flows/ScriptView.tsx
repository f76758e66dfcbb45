import { EditorState } from '@codemirror/state';
import { EditorView, highlightActiveLine } from '@codemirror/view';
import { useEffect, useEffectEvent, useMemo, useState } from 'react';
import { CodeEditor, type CodeProblem, DiagnosticList } from '../components';
import { useEntered, useFlow } from './context';
import { useText } from './messages';
import type { ScriptDiagnostic } from './model';

/** So that the carriage returns that some scripts hold survive an edit. */
const keepsReturns = EditorState.lineSeparator.of('\n');
const extensions = [keepsReturns, highlightActiveLine(), EditorView.lineWrapping];

function problemsIn(script: string, diagnostics: ScriptDiagnostic[]): CodeProblem[] {
  const lines = script.split('\n');
  return diagnostics.flatMap(({ place, severity, message }) => {
    if (!place) return [];
    const start = lines.slice(0, place.line - 1).reduce((offset, line) => offset + line.length + 1, 0);
    const characters = Array.from(lines[place.line - 1] ?? '');
    const offsetOf = (count: number) => start + characters.slice(0, count).join('').length;
    return [{ from: offsetOf(place.column - 1), to: offsetOf(place.column - 1 + place.length), severity, message }];
  });
}

function showLine(view: EditorView, number: number): void {
  const { from } = view.state.doc.line(Math.min(number, view.state.doc.lines));
  view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: 'start' }) });
}

interface ScriptViewProps {
  selected?: string;
  /** The step that the cursor has moved to. */
  onSelect?: (step: string) => void;
  onEdit?: () => void;
}

export function ScriptView({ selected, onSelect, onEdit }: ScriptViewProps) {
  const t = useText();
  const { document, outline, status, edit } = useFlow();
  const [view, setView] = useState<EditorView | null>();
  const script = useEntered(outline.script, (text) => {
    edit({ action: 'script', text }, { mergeKey: 'script' });
    onEdit?.();
  });
  const diagnostics = useMemo(
    () =>
      outline.problem ? [outline.problem] : Object.values(status?.steps ?? {}).flatMap((step) => step.diagnostics),
    [outline.problem, status],
  );
  const problems = useMemo(() => problemsIn(outline.script, diagnostics), [outline.script, diagnostics]);

  const showSelected = useEffectEvent(() => {
    const step = outline.steps.find(({ name }) => name === selected);
    if (view && step && !view.hasFocus) showLine(view, step.line);
  });
  useEffect(() => showSelected(), [view, selected]);

  const followCursor = () => {
    const line = view?.state.doc.lineAt(view.state.selection.main.head).number ?? 0;
    const step = outline.steps.findLast((each) => each.line <= line);
    if (step && !outline.problem) onSelect?.(step.name);
  };
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  return (
    <div className="fill">
      <div className="flow-script fill" onMouseUp={followCursor} onKeyUp={followCursor} {...script.typingProps}>
        <CodeEditor
          label={t('scriptOf', { name: document.name })}
          variant="page"
          value={script.value}
          onChange={document.isReadOnly ? undefined : script.onChange}
          problems={problems}
          extensions={extensions}
          viewRef={setView}
        />
      </div>
      {errors.length > 0 && (
        <div className="flow-problems" role="status">
          <DiagnosticList
            diagnostics={errors.map((error) => ({ ...error, line: error.line ?? error.place?.line }))}
            onSelect={({ place }) => view && place && showLine(view, place.line)}
          />
        </div>
      )}
    </div>
  );
}
