import { EditorView } from '@codemirror/view';

/** The browser tells of a new selection late, and text that a tool selects and replaces at once would come first. */
function takeSelection(view: EditorView): void {
  const { anchorNode, anchorOffset = 0, focusNode, focusOffset = 0, isCollapsed } = getSelection() ?? {};
  if (isCollapsed || !anchorNode || !focusNode) return;
  if (!view.contentDOM.contains(anchorNode) || !view.contentDOM.contains(focusNode)) return;
  const selection = { anchor: view.posAtDOM(anchorNode, anchorOffset), head: view.posAtDOM(focusNode, focusOffset) };
  // A long selection goes on past the lines that are drawn, and then the editor's own is the true one.
  if (view.state.selection.main.empty) view.dispatch({ selection });
}

/** Left to replace coloured text by itself, the browser would keep the colour in an inline style, which the page forbids. */
export const plainReplacement = EditorView.domEventHandlers({
  focus: (_event, view) => queueMicrotask(() => takeSelection(view)),
  beforeinput({ inputType, data }, view) {
    if (inputType !== 'insertText' || data === null || view.state.readOnly) return false;
    takeSelection(view);
    const { from, to } = view.state.selection.main;
    if (from === to) return false;
    const typing = () => view.state.update(view.state.replaceSelection(data), { userEvent: 'input.type' });
    const isHandled = view.state.facet(EditorView.inputHandler).some((handle) => handle(view, from, to, data, typing));
    if (!isHandled) view.dispatch(typing());
    return true;
  },
});
