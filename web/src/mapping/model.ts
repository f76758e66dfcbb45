import type { Diagnostic } from '../api/types';

/** A column, or a field at any depth. A tree lists them depth first, and they are known by their places in it. */
export interface InputField {
  name: string;
  path: string;
  depth: number;
  /** The fields inside it are those that follow it, up to this place. */
  end: number;
  type: string;
  /** As a script names it. Empty if the projection lacks it. */
  reference: string;
  isUnrolled: boolean;
  mapped: 'none' | 'some' | 'all';
  sample: string | null;
}

export interface Clash {
  name: string;
  sources: string[];
}

export interface Match {
  from: string;
  to: string;
  type: string;
  clashes: boolean;
}

export interface RuleParts {
  isDeep: boolean;
  level: string;
  regex: string;
  condition: string;
  name: string;
}

interface EntryOutcome {
  matches: Match[];
  problem?: Diagnostic;
}

export type ColumnEntry = EntryOutcome & { kind: 'column'; name: string; source: string };
export type RuleEntry = EntryOutcome & RuleParts & { kind: 'rule'; namings: Record<'own' | 'below' | 'path', string> };
/** One that no form can hold. */
export type ScriptEntry = EntryOutcome & { kind: 'script'; text: string };
export type Entry = ColumnEntry | RuleEntry | ScriptEntry;

/** The reply to `mapping/columns`. */
export interface Mapping {
  fields: InputField[];
  entries: Entry[];
  clashes: Clash[];
  columns: number;
  /** Why the input is not known. */
  failure?: Diagnostic;
}

export type MappingEdit =
  | { action: 'allLeaves' | 'listColumns' | 'clear' | 'fixClashes' }
  | { action: 'add'; field: number; isWhole?: boolean }
  | { action: 'drop'; field: number }
  | { action: 'addRule'; field?: number }
  | { action: 'changeRule'; entry: number; changes: Partial<RuleParts> }
  | { action: 'rename'; entry: number; name: string }
  | { action: 'replace'; entry: number; text: string }
  | { action: 'remove'; entry: number }
  | { action: 'move'; entry: number; to: number };

/** The reply to `mapping/unroll`. */
export interface Unroll {
  choices: { reference: string; path: string; roots: string[] }[];
  lists: string[];
  root: string;
  hasUndeclared: boolean;
}

export interface DeclaredField {
  name: string;
  type: string;
  /** A decimal's digits, or a map's types. */
  arguments: string;
  format: string;
  /** How many arrays it is nested in. */
  lists: number;
  fields: DeclaredField[];
}

export interface TypeChoice {
  name: string;
  /** To start with. Empty if it takes none. */
  arguments: string;
  takesFormat: boolean;
}

/** The reply to `mapping/projection`. */
export interface Projection {
  fields: DeclaredField[];
  types: TypeChoice[];
}
