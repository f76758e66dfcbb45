import { createStore } from 'zustand';
import { call } from '../api/client';
import { asObject, getAt, type JsonObject, type JsonPath, setAt } from '../api/json';
import type { ResourceRef } from '../api/types';
import { notify, notifyFailure } from '../components';
import { editDocument, getDocument, stateOf } from '../shell/documents';
import { saveAfter } from '../shell/saving';
import { useText } from './messages';
import type { EditResult, FlowEdit } from './model';

export interface EditOptions {
  /** Edits with one key that follow each other closely are one step of undo, and only the last need be made. */
  mergeKey?: string;
  /** Changes the step's entry as part of the same edit. */
  inEntry?: (properties: JsonObject, entry: JsonPath) => void;
  onDone?: (result: EditResult) => void;
}

async function followInCallers(callers: NonNullable<EditResult['callers']>): Promise<void> {
  for (const { path, from, to, ...caller } of callers) {
    (await getDocument(caller)).edit((properties) => {
      const members = Object.entries(asObject(getAt(properties, path)));
      setAt(properties, path, Object.fromEntries(members.map(([key, value]) => [key === from ? to : key, value])));
    });
  }
  const names = new Set(callers.map(({ name }) => name));
  if (names.size > 0) notify(useText.now('callersFollow', { names: [...names].join(', ') }), 'info');
}

/** Has the server make a flow's edits one after another, each on what the one before has left. */
export class EditQueue {
  readonly isBusy = createStore(() => false);
  private readonly waiting: [FlowEdit, EditOptions][] = [];
  private working: Promise<void> | undefined;

  constructor(private readonly flow: ResourceRef) {}

  readonly edit = (edit: FlowEdit, options: EditOptions = {}): void => {
    if (options.mergeKey !== undefined && this.waiting.at(-1)?.[1].mergeKey === options.mergeKey) this.waiting.pop();
    this.waiting.push([edit, options]);
    this.isBusy.setState(true, true);
    this.working ??= this.work();
    saveAfter(this.working);
  };

  private async work(): Promise<void> {
    for (let next = this.waiting.shift(); next; next = this.waiting.shift())
      await this.make(...next).catch(notifyFailure);
    this.working = undefined;
    this.isBusy.setState(false, true);
  }

  private async make(edit: FlowEdit, options: EditOptions): Promise<void> {
    const before = stateOf(this.flow)?.text;
    const result = await call<EditResult>('flows/edit', { flow: this.flow.name, edit });
    // An undo, say, came in between.
    if (stateOf(this.flow)?.text !== before) return this.make(edit, options);
    editDocument(
      this.flow,
      (properties) => {
        for (const { path, value } of result.changes) setAt(properties, path, value);
        if (result.entry) options.inEntry?.(properties, result.entry);
      },
      options.mergeKey,
    );
    options.onDone?.(result);
    await followInCallers(result.callers ?? []);
  }
}
