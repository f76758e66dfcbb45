import type { ClauseEditorProps } from './clause';

export function MappingEditor({ value }: ClauseEditorProps) {
  return <pre>{value}</pre>;
}
