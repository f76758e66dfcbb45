import { createContext, type FocusEvent, use, useState } from 'react';
import { getAt, type Json, type JsonObject, setAt } from '../api/json';
import type { OpenDocument } from '../shell/documents';
import type { EditQueue } from './editQueue';
import type { FlowStatus, Outline, Palette, ParameterValues, Step } from './model';

/** What all parts of one flow's editor share. */
export interface OpenFlow {
  document: OpenDocument;
  outline: Outline;
  palette: Palette;
  status: FlowStatus | undefined;
  values: ParameterValues;
  edit: EditQueue['edit'];
  /** The outline shows every edit that has been asked for. */
  isSettled: boolean;
}

export const FlowContext = createContext<OpenFlow | undefined>(undefined);

export function useFlow(): OpenFlow {
  const flow = use(FlowContext);
  if (!flow) throw new Error('no flow is open');
  return flow;
}

/** A step as the expression and mapping editors know it. */
export function useSite(step: string) {
  const { document, values } = useFlow();
  return { flow: document.name, step, parameters: values };
}

/**
 * A value whose edits go through the server. What was entered is shown until the server has caught up, and for as long
 * as the user types in the element that has `typingProps`, since the server may tidy it.
 */
export function useEntered<Value>(stored: Value, store: (value: Value) => void) {
  const { isSettled } = useFlow();
  const [entered, setEntered] = useState<{ value: Value }>();
  const [isTyping, setTyping] = useState(false);
  if (entered && isSettled && !isTyping) setEntered(undefined);
  return {
    value: entered ? entered.value : stored,
    onChange: (value: Value) => {
      store(value);
      setEntered({ value });
    },
    typingProps: {
      onFocus: ({ target }: FocusEvent) => setTyping(target.matches(':read-write')),
      onBlur: () => setTyping(false),
    },
  };
}

/** A step's entry in the flow's `sources`, `sinks` or `transformations`, and a way to set its members. */
export function useEntry(step: Step) {
  const { document, edit } = useFlow();
  const read = (...path: string[]) => step.entry && getAt(document.properties, [...step.entry, ...path]);
  const write = (members: JsonObject) =>
    edit(
      { action: 'list', step: step.name },
      {
        mergeKey: `${step.name} ${Object.keys(members).join()}`,
        inEntry: (properties, entry) => {
          for (const [key, value] of Object.entries<Json | undefined>(members))
            setAt(properties, [...entry, key], value);
        },
      },
    );
  return { read, write };
}
