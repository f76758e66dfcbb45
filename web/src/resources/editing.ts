import { createContext } from 'react';
import { call } from '../api/client';
import type { JsonObject, JsonPath } from '../api/json';
import { useCall } from '../api/useCall';
import { notifyFailure } from '../components';
import type { PipelineSite } from '../expressions/site';
import { currentDocument, type OpenDocument } from '../shell/documents';
import { saveAfter } from '../shell/saving';
import { applyChanges, type Change, type PlacedDiagnostic } from './model';

/** What a form is editing: a definition's `properties`, or the activity at `path` in them. */
export interface Editing {
  document: OpenDocument;
  path: JsonPath;
  site: PipelineSite;
}

/** There is none in a data flow's forms. */
export const EditingContext = createContext<Editing | undefined>(undefined);

const noProblems: PlacedDiagnostic[] = [];

export function useProblems({ kind, name }: OpenDocument): PlacedDiagnostic[] {
  return (
    useCall<{ diagnostics: PlacedDiagnostic[] }>('documents/check', { kind, name }, { delay: 250 }).data?.diagnostics ??
    noProblems
  );
}

/** Asks the server which changes an edit needs, and asks again if the document was edited meanwhile. */
async function changesFor({ kind, name }: OpenDocument, question: string, body: object): Promise<Change[]> {
  for (;;) {
    const before = currentDocument({ kind, name })?.properties;
    const changes = await call<Change[]>(question, { kind, name, ...body });
    if (currentDocument({ kind, name })?.properties === before) return changes;
  }
}

interface Renaming {
  what: string;
  from: string;
  to: string;
}

/** One edit: every use of the name follows, and `declare` changes the name itself. */
export function rename(document: OpenDocument, renaming: Renaming, declare: (properties: JsonObject) => void): void {
  const apply = (changes: Change[]) =>
    document.edit((properties) => {
      applyChanges(properties, changes);
      declare(properties);
    });
  saveAfter(changesFor(document, 'resources/rename', renaming).then(apply, notifyFailure));
}

/** Spells an activity's settings as Data Factory wants them for its datasets, or a dataset's for its connection. */
export function fitSettings({ document, path }: Editing, mergeKey: string): void {
  const apply = (changes: Change[]) => document.edit((properties) => applyChanges(properties, changes, path), mergeKey);
  saveAfter(changesFor(document, 'resources/fit', { path }).then(apply, notifyFailure));
}
