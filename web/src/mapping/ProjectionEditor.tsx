import type { ClauseEditorProps } from './clause';

export interface ProjectionEditorProps extends ClauseEditorProps {
  /** The clause's name. By default, `output`. */
  clause?: string;
  /** Only a source has files or a table to import from. By default, true. */
  canImport?: boolean;
}

export function ProjectionEditor({ value }: ProjectionEditorProps) {
  return <pre>{value}</pre>;
}
