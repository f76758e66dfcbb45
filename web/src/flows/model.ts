/** What the server says of a flow. The page never reads or writes script itself. */
import type { Json, JsonPath } from '../api/json';
import type { Diagnostic, ResourceRef } from '../api/types';
import type { Label } from '../i18n';

/** Plain values by name, as `-p` takes them. */
export type ParameterValues = Record<string, string>;

export interface Step {
  name: string;
  operation: string;
  /** Streams: `step`, or `step@output`. */
  inputs: string[];
  /** The streams that it gives. */
  outputs: string[];
  /** The cache sinks that its expressions read. */
  caches: string[];
  summary: string;
  line: number;
  /** Where its entry in `sources`, `sinks` or `transformations` lies, from the flow's `properties`. */
  entry?: JsonPath;
}

/** A row of a list in a form: which of the list's shapes it has, and the text of each cell. */
export interface Row {
  shape: string;
  cells: Record<string, string>;
}

export interface Choice {
  value: string;
  label: Label;
}

export interface Cell {
  key: string;
  kind: 'expression' | 'column' | 'argument' | 'name' | 'identifier' | 'type' | 'text' | 'word';
  label: Label;
  initial: string;
  choices: Choice[];
  pattern?: 'condition' | 'name' | 'value';
  /** The input whose columns it takes, if only one's. */
  input?: number;
}

export interface RowShape {
  key: string;
  label: Label;
  cells: Cell[];
}

interface FieldOf<Kind extends string, Value> {
  key: string;
  kind: Kind;
  label: Label;
  help: Label;
  value: Value;
}

/** A literal comes with how the script spells it. */
export type OptionValue = { literal?: Json; spelt?: string; expression?: string } | null;

export interface OptionField extends FieldOf<
  'flag' | 'number' | 'text' | 'multiline' | 'choice' | 'texts' | 'pairs' | 'expression',
  OptionValue
> {
  fallback: Json;
  choices: Choice[];
  /** Data Factory lacks it. */
  isOurs: boolean;
}

export interface RowsField extends FieldOf<'rows', Row[]> {
  shapes: RowShape[];
  fewestRows: number;
  mostRows?: number;
}

export interface TextField extends FieldOf<
  'mapping' | 'projection' | 'unroll' | 'name' | 'fileName' | 'flowlet',
  string
> {
  clause: string;
  input: number;
}

/** Its value is in the step's entry. */
export type EntryField = FieldOf<'store' | 'service', null>;

export type StepField = OptionField | RowsField | TextField | EntryField;

export interface StepForm {
  step: string;
  sections: { title: Label; fields: StepField[] }[];
}

export interface ScriptDiagnostic extends Diagnostic {
  /** In characters, from 1. */
  place?: { line: number; column: number; length: number };
}

/** The reply to `flows/outline`. With a `problem`, the script does not parse and there are no steps. */
export interface Outline {
  script: string;
  /** False for a library of functions, say. */
  hasCanvas: boolean;
  steps: Step[];
  parameters: Row[];
  form?: StepForm;
  problem?: ScriptDiagnostic;
}

export interface StepKind {
  operation: string;
  label: Label;
  about: Label;
  group: Label;
  fewestInputs: number;
  mostInputs: number;
}

export interface Palette {
  steps: StepKind[];
  parameterShapes: RowShape[];
}

export interface StepStatus {
  state: 'ok' | 'error' | 'unfinished' | 'noData' | 'waiting';
  diagnostics: ScriptDiagnostic[];
}

export interface FlowStatus {
  steps: Record<string, StepStatus>;
  /** By stream. */
  counts: Record<string, number>;
  isSample: boolean;
}

export interface ColumnTree {
  name: string;
  type: string;
  fields?: ColumnTree[];
  origin?: string;
  isDrifted?: boolean;
}

export interface Preview {
  stream: string;
  columns: ColumnTree[];
  rows: number;
  /** By column, then row. */
  cells: (string | null)[][];
  hasMore: boolean;
  isSample: boolean;
  lacksData: boolean;
  problem?: Diagnostic;
}

export interface ColumnStatistics {
  nulls: number;
  distinct?: number;
  least?: string;
  greatest?: string;
  mean?: number;
  bars: { label: string; count: number }[];
  isHistogram?: boolean;
}

export interface StreamStatistics {
  rows: number;
  columns: ColumnTree[];
  statistics: ColumnStatistics[];
}

export interface InputColumn {
  name: string;
  type: string;
  /** The expression that reads it. */
  reference: string;
}

/** The step that reads a stream, and the place of that stream among its inputs. */
export interface Link {
  step: string;
  input: number;
}

export type FlowEdit =
  | { action: 'add'; operation: string; after?: string; into?: Link }
  | { action: 'move'; step: string; into: Link }
  | { action: 'connect'; stream: string; step: string; input?: number }
  | { action: 'disconnect'; link: Link }
  | { action: 'rename'; step: string; name: string }
  | { action: 'remove'; step: string }
  /** One field of the step's form. A clause, such as `mapColumn(...)`, is set as its whole text; null removes it. */
  | { action: 'set'; step: string; field: string; value: StepField['value'] }
  /** Gives the step an entry, if it has none. */
  | { action: 'list'; step: string }
  | { action: 'parameters'; rows: Row[] }
  | { action: 'script'; text: string };

/** The reply to `flows/edit`: what to change in the flow's `properties`, in order. No value means removal. */
export interface EditResult {
  changes: { path: JsonPath; value?: Json }[];
  step?: string;
  entry?: JsonPath;
  /** Other definitions that pass a value under a name that has changed: the object with it, and the key's two names. */
  callers?: (ResourceRef & { path: JsonPath; from: string; to: string })[];
}

export const stepOfStream = (stream: string) => stream.split('@')[0] ?? stream;

/** For a map that the server keys by the user's names, which may be `constructor`. */
export function entryOf<Value>(map: Record<string, Value> | undefined, name: string): Value | undefined {
  return map && Object.hasOwn(map, name) ? map[name] : undefined;
}
