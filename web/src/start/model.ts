import type { Diagnostic } from '../api/types';

/** How the file is read. Each means what the flag of `convert` does, and is found from the file if it is left out. */
export interface Choices {
  record?: string;
  unrolls?: string[];
  sheet?: string;
  encoding?: string;
  delimiter?: string;
  skipLines?: string;
  hasHeader?: boolean;
}

export interface RecordCandidate {
  path: string;
  records: number;
  values: number;
}

/** The reply to `dropped/table`. */
export interface DroppedTable {
  format: string;
  /** Where the records were not named: the choice, and then the others that repeat. */
  candidates: RecordCandidate[];
  /** Of XML and JSON. */
  record?: string;
  root?: string;
  sheets: string[];
  sheet?: string;
  /** An archive holds more than is shown. */
  hasOtherFormats: boolean;
  columns: { name: string; type: string; isList: boolean; values: (string | null)[] }[];
  rows: number;
  hasMore: boolean;
  warnings: Diagnostic[];
}

export type OutputFormat = 'csv' | 'parquet';
