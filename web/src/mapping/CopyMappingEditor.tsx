import type { JsonObject } from '../api/json';

export interface CopyMappingEditorProps {
  pipeline: string;
  activity: JsonObject;
  /** The whole activity, with another `translator` or other `additionalColumns`. */
  onChange: (activity: JsonObject) => void;
}

export function CopyMappingEditor({ pipeline }: CopyMappingEditorProps) {
  return <pre>{pipeline}</pre>;
}
