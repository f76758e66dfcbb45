import { useMemo } from 'react';
import { create } from 'zustand';
import { callOnSaved, diagnosticOf } from '../api/client';
import { publishDrafts } from '../api/drafts';
import { type JsonObject, stringifyJson } from '../api/json';
import type { Diagnostic, ResourceKind, ResourceRef } from '../api/types';
import { getDocument, putState } from './documents';
import { keepDrafts } from './keptDrafts';
import { followDisk } from './saving';

export interface ListedResource extends ResourceRef {
  /** `properties.type` */
  type: string;
  /** The folder that Data Factory shows it in, or empty. */
  folder: string;
  isBroken: boolean;
}

export interface Listing {
  id: string;
  name: string;
  isReadOnly: boolean;
  /** Changes whenever a definition's file does. */
  stamp: string;
  resources: ListedResource[];
}

const watchMilliseconds = 2000;

/** After a failure, the listing is the last one that was had. */
export const useFactory = create<{ listing?: Listing; failure?: Diagnostic }>(() => ({}));

export async function refreshFactory(): Promise<void> {
  try {
    const listing = await callOnSaved<Listing>('factory');
    const known = useFactory.getState().listing;
    // Another factory is now served at this address.
    if (known && known.id !== listing.id) return location.reload();
    if (!known) keepDrafts(listing.id);
    await followDisk();
    useFactory.setState({ listing, failure: undefined });
    publishDrafts();
  } catch (failure) {
    useFactory.setState({ failure: diagnosticOf(failure) });
  }
}

/** Follows what others do to the files, for as long as the page lives. */
export async function watchFactory(): Promise<void> {
  const { listing, failure } = useFactory.getState();
  if (!listing || !document.hidden) {
    const now = listing && (await callOnSaved<{ stamp: string }>('factory/stamp').catch(() => undefined));
    if (failure || !now || now.stamp !== listing?.stamp) await refreshFactory();
  }
  setTimeout(() => void watchFactory(), watchMilliseconds);
}

export function useResources(kind: ResourceKind): ListedResource[] {
  const all = useFactory((state) => state.listing?.resources);
  return useMemo(() => all?.filter((resource) => resource.kind === kind) ?? [], [all, kind]);
}

export function isNameTaken(kind: ResourceKind, name: string): boolean {
  const resources = useFactory.getState().listing?.resources ?? [];
  return resources.some((resource) => resource.kind === kind && resource.name.toLowerCase() === name.toLowerCase());
}

/** `stem`, or else `stem2`, `stem3` and so on. */
export function freeName(kind: ResourceKind, stem: string): string {
  let name = stem;
  for (let number = 2; isNameTaken(kind, name); number++) name = `${stem}${number}`;
  return name;
}

/** Writes its file at once, and opens the document. */
export async function createResource(kind: ResourceKind, name: string, properties: JsonObject): Promise<ResourceRef> {
  await callOnSaved('documents/create', { kind, name, text: stringifyJson(properties) });
  await refreshFactory();
  await getDocument({ kind, name });
  return { kind, name };
}

/** On disk, with all that refers to it. */
export async function renameResource({ kind, name }: ResourceRef, to: string): Promise<void> {
  await callOnSaved('documents/rename', { kind, name, to });
  putState({ kind, name }, undefined);
  await refreshFactory();
}

export async function duplicateResource({ kind, name }: ResourceRef, to: string): Promise<void> {
  await callOnSaved('documents/duplicate', { kind, name, to });
  await refreshFactory();
}

/** `version` is that of the file as the user has seen it. */
export async function deleteResource({ kind, name }: ResourceRef, version: string): Promise<void> {
  await callOnSaved('documents/delete', { kind, name, version });
  putState({ kind, name }, undefined);
  await refreshFactory();
}
