import type { ClauseEditorProps } from './clause';

export function UnrollEditor({ value }: ClauseEditorProps) {
  return <pre>{value}</pre>;
}
