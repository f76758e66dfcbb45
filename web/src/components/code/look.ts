import './code.css';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorView } from '@codemirror/view';
import { tags } from '@lezer/highlight';

const nonce = document.querySelector<HTMLMetaElement>('meta[property=csp-nonce]')?.nonce ?? '';

/** Left to replace coloured text by itself, the browser would keep the colour in an inline style, which the page forbids. */
const plainReplacement = EditorView.domEventHandlers({
  beforeinput(event, view) {
    const { inputType, data } = event;
    const [range] = event.getTargetRanges();
    if (inputType !== 'insertText' || data === null || !range || range.collapsed || view.state.readOnly) return false;
    const from = view.posAtDOM(range.startContainer, range.startOffset);
    const to = view.posAtDOM(range.endContainer, range.endOffset);
    const insert = view.state.toText(data);
    const selection = { anchor: from + insert.length };
    const typing = () => view.state.update({ changes: { from, to, insert }, selection, userEvent: 'input.type' });
    const isHandled = view.state.facet(EditorView.inputHandler).some((handle) => handle(view, from, to, data, typing));
    if (!isHandled) view.dispatch(typing());
    return true;
  },
});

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
