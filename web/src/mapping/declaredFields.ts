import type { DeclaredField } from './model';

/** A field in the list that shows the tree. */
export interface DeclaredRow {
  field: DeclaredField;
  /** Its place among its siblings, at each depth. */
  address: number[];
  path: string;
  siblings: number;
}

export function rowsOf(fields: DeclaredField[], folded: ReadonlySet<string>, outer?: DeclaredRow): DeclaredRow[] {
  return fields.flatMap((field, place) => {
    const path = outer ? `${outer.path}.${field.name}` : field.name;
    const row = { field, address: [...(outer?.address ?? []), place], path, siblings: fields.length };
    return folded.has(path) ? [row] : [row, ...rowsOf(field.fields, folded, row)];
  });
}

/** The fields inside the one at `address`. The empty address gives the columns. */
export function fieldsAt(columns: DeclaredField[], address: readonly number[]): DeclaredField[] {
  return address.reduce((fields, place) => fields[place]?.fields ?? [], columns);
}

export function addField(fields: DeclaredField[], stem: string): void {
  let number = fields.length + 1;
  while (fields.some((field) => field.name === `${stem}${number}`)) number++;
  fields.push({ name: `${stem}${number}`, type: 'string', arguments: '', format: '', lists: 0, fields: [] });
}

export function countLeaves(fields: readonly DeclaredField[]): number {
  return fields.reduce((count, field) => count + Math.max(1, countLeaves(field.fields)), 0);
}
