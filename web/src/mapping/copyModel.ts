import type { JsonObject } from '../api/json';
import type { Diagnostic } from '../api/types';
import type { Clash, InputField } from './model';

/** What a Copy's source holds. The page only hands it back. */
export interface CopySchema {
  files: number;
}

export interface Need {
  setting: string;
  expression: string;
}

/** The reply to `mapping/copySchema`. */
export interface CopyImport {
  schema?: CopySchema;
  /** The expressions that need a value first. */
  needs?: Need[];
}

export interface CopyRowFacts {
  isFound: boolean;
  clashes: boolean;
  takesOneItem?: boolean;
  problem?: Diagnostic;
}

/** The reply to `mapping/copy`. There is a row for each of the translator's `mappings`. */
export interface CopyMapping {
  translator: JsonObject;
  fields: InputField[];
  rows: CopyRowFacts[];
  clashes: Clash[];
  collection: number | null;
  hasDocuments: boolean;
  types: string[];
}

export type CopyEdit =
  | { action: 'allLeaves' | 'fixClashes' }
  | { action: 'add' | 'drop'; field: number }
  | { action: 'collect'; field?: number };
