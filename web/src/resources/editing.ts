import { createContext } from 'react';
import { call } from '../api/client';
import type { JsonObject, JsonPath } from '../api/json';
import { useCall } from '../api/useCall';
import type { PipelineSite } from '../expressions/site';
import type { OpenDocument } from '../shell/documents';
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

interface Renaming {
  what: string;
  from: string;
  to: string;
}

/** One edit: every use of the name follows, and `declare` changes the name itself. */
export async function rename(document: OpenDocument, renaming: Renaming, declare: (properties: JsonObject) => void) {
  const changes = await call<Change[]>('resources/rename', { kind: document.kind, name: document.name, ...renaming });
  document.edit((properties) => {
    applyChanges(properties, changes);
    declare(properties);
  });
}
