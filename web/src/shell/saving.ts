import { create } from 'zustand';
import { ApiError, callOnSaved } from '../api/client';
import type { ResourceRef } from '../api/types';
import { notify, notifyFailure } from '../components';
import {
  contentOf,
  fetchStored,
  freshState,
  isUnsaved,
  putState,
  stateOf,
  type StoredDocument,
  unsavedDocuments,
  useDocuments,
  useOpenFailures,
} from './documents';
import { useText } from './messages';

/** The document whose two versions the user is asked to choose between. */
export const useConflict = create<{ of?: ResourceRef }>(() => ({}));

let queue: Promise<unknown> = Promise.resolve();

/** Saves and looks at the disk take turns, so that neither takes the other's work for someone else's change. */
function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  const result = queue.then(work);
  queue = result.catch(() => undefined);
  return result;
}

/** Makes saves wait for an edit that the server is still working out. */
export function saveAfter(edit: Promise<unknown>): void {
  void inTurn(() => edit.catch(() => undefined));
}

/** One edit may lead to another, as a mapping's does to its flow's. */
async function settled(): Promise<void> {
  for (let awaited; awaited !== queue;) await (awaited = queue);
}

async function write(ref: ResourceRef, overVersion?: string): Promise<boolean> {
  const sent = stateOf(ref);
  if (!sent || sent.saved.isReadOnly) return true;
  const { isSaved, ...stored } = await callOnSaved<StoredDocument & { isSaved: boolean }>('documents/save', {
    kind: sent.kind,
    name: sent.name,
    version: overVersion ?? sent.saved.version,
    text: sent.text,
  });
  const state = stateOf(ref);
  if (!state) return isSaved;
  if (!isSaved) {
    takeFromDisk(ref, stored);
    if (isUnsaved(state)) useConflict.setState({ of: ref });
    return !isUnsaved(state);
  }
  // A secret that was typed comes back masked.
  const content = contentOf(stored.text);
  const shown = state.text === sent.text && content.text !== sent.text ? content : {};
  putState(ref, {
    ...state,
    ...shown,
    saved: { ...stored, text: content.text },
    changed: undefined,
    lastEdit: undefined,
  });
  return true;
}

/** False if it failed, or the file has changed on disk; either is then shown. `overVersion` is a change that was seen. */
export async function save(ref: ResourceRef, overVersion?: string): Promise<boolean> {
  await settled();
  return inTurn(() => write(ref, overVersion)).catch((failure) => {
    notifyFailure(failure);
    return false;
  });
}

export async function saveAll(): Promise<boolean> {
  await settled();
  for (const state of unsavedDocuments()) {
    if (!(await save(state))) return false;
  }
  return true;
}

/** A run reads what is on disk. False if something could not be saved; the user has then been told. */
export async function saveBeforeRun(): Promise<boolean> {
  await settled();
  const names = unsavedDocuments().map(({ name }) => name);
  if (!(await saveAll())) return false;
  if (names.length > 0) notify(useText.now('savedBeforeRun', { names: names.join(', ') }));
  return true;
}

function takeFromDisk(ref: ResourceRef, stored: StoredDocument): void {
  const state = stateOf(ref);
  if (!state || (stored.version === state.saved.version && !state.changed)) return;
  if (!isUnsaved(state)) return putState(ref, stored.version === '' ? undefined : freshState(state, stored));
  putState(ref, { ...state, changed: stored.version === state.saved.version ? undefined : stored });
}

/** Documents with no edits follow their files. The others are marked. */
export function followDisk(): Promise<void> {
  return inTurn(async () => {
    useOpenFailures.setState({}, true);
    for (const state of Object.values(useDocuments.getState())) {
      try {
        takeFromDisk(state, await fetchStored(state));
      } catch (failure) {
        if (!(failure instanceof ApiError) || failure.status === 0) throw failure;
        takeFromDisk(state, { version: '', text: '{}' });
      }
    }
  });
}
