/** What the server says of a flow. The page never reads or writes script itself. */
import type { Diagnostic } from '../api/types';
import type { Json } from '../api/json';

export type JsonPath = (string | number)[];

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

/** The reply to `flows/outline`. With a `problem`, the script does not parse and there are no steps. */
export interface Outline {
  script: string;
  steps: Step[];
  parameters: Row[];
  problem?: Diagnostic;
}

/** The step that reads a stream, and the place of that stream among its inputs. */
export interface Link {
  step: string;
  input: number;
}

export type FlowEdit =
  | { action: 'add'; operation: string; after?: string; into?: Link }
  | { action: 'move'; step: string; into: Link }
  | { action: 'connect'; stream: string; step: string }
  | { action: 'disconnect'; link: Link }
  | { action: 'swap'; step: string }
  | { action: 'rename'; step: string; name: string }
  | { action: 'remove'; step: string }
  /** One field of the step's form. A clause, such as `mapColumn(...)`, is set as its whole text; null removes it. */
  | { action: 'set'; step: string; field: string; value: Json }
  /** Gives the step an entry, if it has none. */
  | { action: 'list'; step: string }
  | { action: 'parameters'; rows: Row[] }
  | { action: 'script'; text: string };

/** The reply to `flows/edit`: what to change in the flow's `properties`, in order. No value means removal. */
export interface EditResult {
  changes: { path: JsonPath; value?: Json }[];
  step?: string;
  entry?: JsonPath;
}
