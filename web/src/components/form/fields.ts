import type { ComponentType } from 'react';
import { asText, getAt, type Json, type JsonPath } from '../../api/json';
import type { Label } from '../../i18n';

export interface Choice {
  value: Json;
  label?: Label;
}

export interface Condition {
  path: JsonPath;
  /** Null stands for a value that is not set. */
  oneOf: Json[];
  not?: boolean;
}

/** As the server declares it. A kind may read keys of its own. */
export interface Field {
  path: JsonPath;
  kind: string;
  label: Label;
  help?: Label;
  default?: Json;
  required?: boolean;
  placeholder?: string;
  choices?: Choice[];
  /** All must hold for the field to show. */
  when?: Condition[];
  group?: Label;
  advanced?: boolean;
  /** Of each item of a `list`. */
  fields?: Field[];
  [own: string]: unknown;
}

/** A kind draws its whole field, label included: see `Labelled`. */
export interface FieldProps {
  field: Field;
  label: string;
  help?: string;
  error?: string;
  value: Json | undefined;
  /** `undefined` removes the value. */
  onChange: (value: Json | undefined) => void;
  isReadOnly: boolean;
  /** For a kind that holds a form. */
  kinds: FieldKinds;
}

export type FieldKinds = Record<string, ComponentType<FieldProps>>;

export function isSameChoice(left: Json | undefined, right: Json | undefined): boolean {
  return asText(left).toLowerCase() === asText(right).toLowerCase();
}

export function isShown(field: Field, all: readonly Field[], value: Json | undefined): boolean {
  return (field.when ?? []).every(({ path, oneOf, not = false }) => {
    const actual = getAt(value, path) ?? all.find((other) => other.path.join() === path.join())?.default;
    return oneOf.some((wanted) => isSameChoice(wanted, actual)) !== not;
  });
}
