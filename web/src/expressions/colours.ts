import { StateEffect, StateField } from '@codemirror/state';
import { Decoration, EditorView } from '@codemirror/view';
import type { Token } from './model';

/** The server's tokens, for the text as it now stands. */
export const setTokens = StateEffect.define<readonly Token[]>();

/** Until the next tokens come, the last ones move with the text. */
export const tokenColours = StateField.define({
  create: () => Decoration.none,
  update(marks, transaction) {
    const tokens = transaction.effects.findLast((effect) => effect.is(setTokens))?.value;
    if (!tokens) return marks.map(transaction.changes);
    const inside = tokens.filter(({ from, to }) => from < to && to <= transaction.newDoc.length);
    return Decoration.set(
      inside.map(({ from, to, kind }) => Decoration.mark({ class: `token-${kind}` }).range(from, to)),
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});
