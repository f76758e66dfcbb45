import { produce } from 'immer';
import { useEffect, useMemo } from 'react';
import { create } from 'zustand';
import { callOnSaved, diagnosticOf } from '../api/client';
import { publishDrafts } from '../api/drafts';
import { asObject, type JsonObject, parseJson, stringifyJson } from '../api/json';
import type { Diagnostic, ResourceRef } from '../api/types';
import { notify } from '../components';
import { useText } from './messages';

/** A definition as the server has it. `text` is its `properties`, with secrets masked. */
export interface StoredDocument {
  /** Changes with the file's bytes. Empty if there is no file. */
  version: string;
  text: string;
  isReadOnly?: boolean;
}

export interface DocumentState extends ResourceRef {
  /** What the edits started from. */
  saved: StoredDocument;
  /** What is on disk, if that has changed under unsaved edits. */
  changed?: StoredDocument;
  properties: JsonObject;
  text: string;
  past: JsonObject[];
  future: JsonObject[];
  lastEdit?: { mergeKey?: string; time: number };
}

/** Changes `properties` in place. What it returns is ignored. */
export type Recipe = (properties: JsonObject) => unknown;

export interface OpenDocument extends ResourceRef {
  properties: JsonObject;
  isReadOnly: boolean;
  /** Edits with one `mergeKey` that follow each other closely are one step of undo. */
  edit: (recipe: Recipe, mergeKey?: string) => void;
}

const undoSteps = 200;
const mergeMilliseconds = 2000;

export const useDocuments = create<Record<string, DocumentState>>(() => ({}));
/** Why a document could not be opened. */
export const useOpenFailures = create<Record<string, Diagnostic | undefined>>(() => ({}));

export const keyOf = ({ kind, name }: ResourceRef) => `${kind}/${name.toLowerCase()}`;
export const stateOf = (ref: ResourceRef): DocumentState | undefined => useDocuments.getState()[keyOf(ref)];
export const isUnsaved = (state: DocumentState) => state.text !== state.saved.text;
export const unsavedDocuments = () => Object.values(useDocuments.getState()).filter(isUnsaved);

/** `undefined` closes the document, and drops its unsaved edits. */
export function putState(ref: ResourceRef, state: DocumentState | undefined): void {
  const before = stateOf(ref);
  const all = { ...useDocuments.getState() };
  if (state) all[keyOf(ref)] = state;
  else delete all[keyOf(ref)];
  const affectsAnswers = before
    ? before.text !== state?.text || before.saved !== state.saved
    : state && isUnsaved(state);
  if (affectsAnswers) {
    const unsaved = Object.values(all).filter(isUnsaved);
    publishDrafts(unsaved.map(({ kind, name, text }) => ({ kind, name, text })));
  }
  useDocuments.setState(all, true);
}

export function contentOf(text: string): Pick<DocumentState, 'properties' | 'text'> {
  const properties = asObject(parseJson(text));
  return { properties, text: stringifyJson(properties) };
}

/** With no edits and no history. */
export function freshState({ kind, name }: ResourceRef, stored: StoredDocument): DocumentState {
  const content = contentOf(stored.text);
  return { kind, name, saved: { ...stored, text: content.text }, ...content, past: [], future: [] };
}

export function fetchStored({ kind, name }: ResourceRef): Promise<StoredDocument & ResourceRef> {
  return callOnSaved('documents/open', { kind, name });
}

async function load(ref: ResourceRef): Promise<DocumentState> {
  const known = stateOf(ref);
  if (known) return known;
  try {
    const stored = await fetchStored(ref);
    const state = stateOf(ref) ?? freshState(stored, stored);
    putState(ref, state);
    useOpenFailures.setState({ [keyOf(ref)]: undefined });
    return state;
  } catch (failure) {
    useOpenFailures.setState({ [keyOf(ref)]: diagnosticOf(failure) });
    throw failure;
  }
}

function show(state: DocumentState, properties: JsonObject, rest: Partial<DocumentState>): void {
  putState(state, { ...state, properties, text: stringifyJson(properties), lastEdit: undefined, ...rest });
}

/** The document must be open: see `getDocument`. */
export function editDocument(ref: ResourceRef, recipe: Recipe, mergeKey?: string): void {
  const state = stateOf(ref);
  if (!state) return;
  const properties = produce<object>(state.properties, (draft) => void recipe(draft as JsonObject)) as JsonObject;
  if (stringifyJson(properties) === state.text) return;
  if (state.saved.isReadOnly) return notify(useText.now('readOnlyHelp'), 'warning');
  const { lastEdit } = state;
  const time = Date.now();
  const merges = mergeKey !== undefined && mergeKey === lastEdit?.mergeKey && time - lastEdit.time < mergeMilliseconds;
  const past = merges ? state.past : [...state.past.slice(1 - undoSteps), state.properties];
  show(state, properties, { past, future: [], lastEdit: { mergeKey, time } });
}

export function undo(ref: ResourceRef): void {
  const state = stateOf(ref);
  const earlier = state?.past.at(-1);
  if (state && earlier)
    show(state, earlier, { past: state.past.slice(0, -1), future: [state.properties, ...state.future] });
}

export function redo(ref: ResourceRef): void {
  const state = stateOf(ref);
  const later = state?.future[0];
  if (state && later) show(state, later, { past: [...state.past, state.properties], future: state.future.slice(1) });
}

/** Back to what was last saved, as a step that can be undone. */
export function discardEdits(ref: ResourceRef): void {
  const state = stateOf(ref);
  if (!state) return;
  const fresh = freshState(state, state.changed ?? state.saved);
  putState(ref, { ...fresh, past: [...state.past, state.properties] });
}

export function openDocumentOf({ kind, name, properties, saved }: DocumentState): OpenDocument {
  const edit = (recipe: Recipe, mergeKey?: string) => editDocument({ kind, name }, recipe, mergeKey);
  return { kind, name, properties, isReadOnly: saved.isReadOnly ?? false, edit };
}

/** The document as it is now, if it is open. */
export function currentDocument(ref: ResourceRef): OpenDocument | undefined {
  const state = stateOf(ref);
  return state && openDocumentOf(state);
}

/** Opens it if need be. */
export async function getDocument(ref: ResourceRef): Promise<OpenDocument> {
  return openDocumentOf(await load(ref));
}

/** Nothing while it loads, or if it cannot be opened. */
export function useDocument(ref: ResourceRef | undefined): OpenDocument | undefined {
  const { kind, name } = ref ?? {};
  const state = useDocuments((all) => ref && all[keyOf(ref)]);
  const isWanted = useOpenFailures((all) => ref !== undefined && !all[keyOf(ref)]) && !state;
  useEffect(() => {
    // The failure is kept in `useOpenFailures`.
    if (isWanted && kind && name) load({ kind, name }).catch(() => undefined);
  }, [isWanted, kind, name]);
  return useMemo(() => state && openDocumentOf(state), [state]);
}
