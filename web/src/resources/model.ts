import { type Json, type JsonObject, type JsonPath, setAt } from '../api/json';
import type { Diagnostic } from '../api/types';
import { useCall, useDeclaration } from '../api/useCall';
import type { Field } from '../components';
import type { Label } from '../i18n';

/** As Data Factory writes one. */
export interface Reference extends JsonObject {
  referenceName: string;
  type?: string;
  parameters?: JsonObject;
}

export type Family = 'files' | 'database' | 'http' | 'rest' | 'function' | 'vault' | 'unknown';

export interface Connection {
  name: string;
  type: string;
  product: string;
  family: Family;
  state: 'standIn' | 'path' | 'address' | 'defined' | 'unbound' | 'environment' | 'unsupported' | 'undecided';
  place?: string;
  exists?: boolean;
  problem?: string;
  /** It has no definition yet. */
  isNew?: boolean;
}

/** A type of definition, and the `properties` of a new one. */
export interface ResourceType {
  type: string;
  label: Label;
  start: JsonObject;
}

export interface Catalogue {
  connections: (ResourceType & { family: Family })[];
  triggers: ResourceType[];
  formats: { type: string; label: string; isWritable: boolean }[];
}

export const useCatalogue = () => useDeclaration<Catalogue>('resources/catalogue').data;
export const useConnections = () => useCall<Connection[]>('resources/connections');

export interface FormTab {
  id: string;
  label: Label;
  fields: Field[];
}

export interface SettingsForm {
  tabs: FormTab[];
  isKnown: boolean;
}

/** `path` leads from the definition's `properties` to what the diagnostic is about. */
export interface PlacedDiagnostic extends Diagnostic {
  path: string[];
}

/** One with no value removes what is there. */
export interface Change {
  path: JsonPath;
  value?: Json;
}

export function applyChanges(root: JsonObject, changes: readonly Change[], below: JsonPath = []): void {
  for (const { path, value } of changes) setAt(root, [...below, ...path], value);
}

export function startsWith(path: JsonPath, start: JsonPath): boolean {
  return start.every((key, index) => String(key).toLowerCase() === String(path[index]).toLowerCase());
}

/** `stem`, or that with the lowest number that makes it new. */
export function unusedName(stem: string, names: readonly string[], separator = ''): string {
  const taken = new Set(names.map((name) => name.toLowerCase()));
  let name = stem;
  for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${stem}${separator}${count}`;
  return name;
}
