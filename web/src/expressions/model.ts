import type { Diagnostic } from '../api/types';

export interface Suggestion {
  /** As it is written. */
  label: string;
  kind: 'column' | 'parameter' | 'variable' | 'activity' | 'property' | 'function';
  detail: string;
  doc?: string;
  example?: string;
}

/** The reply to `expressions/complete`. A suggestion takes the place of what is `typed`. */
export interface Suggestions {
  typed: string;
  options: Suggestion[];
}

/** The reply to `expressions/signature`. Each overload is cut around the argument that is being typed. */
export interface SignatureHelp {
  overloads: { before: string; argument: string; after: string }[];
  doc?: string;
}

export interface Token {
  from: number;
  to: number;
  kind: string;
}

/** The reply to `expressions/check`. */
export interface Trial {
  tokens: Token[];
  problems: { from: number; to: number; diagnostic: Diagnostic }[];
  type: string;
  /** What the expression reads. Each row has their values, and then its own. */
  inputs: string[];
  rows: (string | null)[][];
  note: '' | 'run' | 'last-run' | 'groups' | 'no-input';
}
