import './code.css';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorView } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { plainReplacement } from './replacement';

const nonce = document.querySelector<HTMLMetaElement>('meta[property=csp-nonce]')?.nonce ?? '';

/** What every editor needs: the page's colours, and leave to add its styles. */
export const look = [
  EditorView.cspNonce.of(nonce),
  plainReplacement,
  EditorView.editorAttributes.of({ class: 'code' }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.keyword, tags.bool, tags.null], color: 'var(--violet)' },
      { tag: tags.string, color: 'var(--success)' },
      { tag: tags.number, color: 'var(--warning)' },
      { tag: [tags.propertyName, tags.function(tags.variableName)], color: 'var(--info)' },
      { tag: tags.comment, color: 'var(--text-muted)', fontStyle: 'italic' },
    ]),
  ),
];
