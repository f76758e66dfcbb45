import { json } from '@codemirror/lang-json';
import { MergeView } from '@codemirror/merge';
import { EditorState } from '@codemirror/state';
import { EditorView, lineNumbers } from '@codemirror/view';
import { useEffect, useRef } from 'react';
import { look } from './look';

interface JsonDifferenceProps {
  leftLabel: string;
  left: string;
  rightLabel: string;
  right: string;
}

function side(label: string, doc: string) {
  const attributes = EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' });
  const extensions = [look, json(), lineNumbers(), EditorView.lineWrapping, EditorState.readOnly.of(true), attributes];
  return { doc, extensions };
}

/** Two texts side by side, with what differs marked. */
export function JsonDifference({ leftLabel, left, rightLabel, right }: JsonDifferenceProps) {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const view = new MergeView({
      parent: parent.current ?? undefined,
      a: side(leftLabel, left),
      b: side(rightLabel, right),
      collapseUnchanged: { margin: 4 },
    });
    return () => view.destroy();
  }, [leftLabel, left, rightLabel, right]);

  return (
    <div className="difference fill">
      <div className="difference-titles" aria-hidden>
        <span>{leftLabel}</span>
        <span>{rightLabel}</span>
      </div>
      <div ref={parent} className="fill" />
    </div>
  );
}
