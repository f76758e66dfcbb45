import { create } from 'zustand';
import { callOnSaved, diagnosticOf } from '../api/client';
import { upload } from '../api/transfers';
import type { Diagnostic } from '../api/types';
import type { Choices, DroppedTable } from './model';

export interface DroppedFile {
  name: string;
  size: number;
  /** How much of it has been sent, from 0 to 1. */
  sent: number;
  /** Once it all has. */
  id?: string;
  failure?: Diagnostic;
  choices: Choices;
  /** The latest reply for which no records were named. It says what there is to choose from. */
  outline?: DroppedTable;
  sending: AbortController;
}

/** It stays while the user looks at other views. */
export const useDropped = create<{ file?: DroppedFile }>(() => ({}));

export function updateDropped(changes: Partial<DroppedFile>): void {
  useDropped.setState(({ file }) => ({ file: file && { ...file, ...changes } }));
}

export function discardDropped(): void {
  const { file } = useDropped.getState();
  file?.sending.abort();
  // What is left behind goes when the server stops.
  if (file?.id) callOnSaved('uploads/discard', { id: file.id }).catch(() => undefined);
  useDropped.setState({ file: undefined });
}

export function drop(file: File): void {
  discardDropped();
  const sending = new AbortController();
  const update = (changes: Partial<DroppedFile>) => sending.signal.aborted || updateDropped(changes);
  useDropped.setState({ file: { name: file.name, size: file.size, sent: 0, choices: {}, sending } });
  upload(file, (sent) => update({ sent }), sending.signal).then(
    (id) => update({ id }),
    (failure) => update({ failure: diagnosticOf(failure) }),
  );
}

/** `sales.2021` of `sales.2021.xml.gz`. */
export function stemOf(name: string): string {
  return name.replace(/(\.\w{1,7})?\.(gz|bz2|zst|lz4|zip)$|\.\w{1,7}$/i, '') || name;
}
