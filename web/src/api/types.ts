/** Each is the name of its folder in the Git layout. */
export const resourceKinds = ['pipeline', 'dataflow', 'dataset', 'linkedService', 'trigger', 'factory'] as const;
export type ResourceKind = (typeof resourceKinds)[number];

export interface ResourceRef {
  kind: ResourceKind;
  name: string;
}

export interface Diagnostic {
  severity: 'error' | 'warning';
  code: string;
  message: string;
  file?: string;
  line?: number;
  column?: number;
  notes?: string[];
  hint?: string;
}
