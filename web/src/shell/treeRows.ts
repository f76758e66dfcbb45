import { resourceKinds, type ResourceKind } from '../api/types';
import { keyOf } from './documents';
import type { ListedResource } from './factory';

export type TreeRow = { key: string; level: number } & (
  { resource: ListedResource } | { kind: ResourceKind; folder?: string; count: number; isOpen: boolean }
);

const byName = new Intl.Collator(undefined, { numeric: true }).compare;

/** The rows in view: each kind, then its folders, then what lies in none. */
export function treeRows(
  resources: readonly ListedResource[],
  isOpen: (key: string, members: ListedResource[]) => boolean,
): TreeRow[] {
  const group = (kind: ResourceKind, folders: string[], members: ListedResource[]): TreeRow[] => {
    const key = [kind, ...folders].join('\n');
    const level = folders.length + 1;
    const head = { key, level, kind, folder: folders.at(-1), count: members.length, isOpen: isOpen(key, members) };
    if (!head.isOpen) return [head];
    const inner = Map.groupBy(members, ({ folder }) => folder.split('/').filter(Boolean)[folders.length]);
    const names = [...inner.keys()].filter((name) => name !== undefined).sort(byName);
    const loose = (inner.get(undefined) ?? []).sort((left, right) => byName(left.name, right.name));
    return [
      head,
      ...names.flatMap((name) => group(kind, [...folders, name], inner.get(name) ?? [])),
      ...loose.map((resource) => ({ key: keyOf(resource), level: level + 1, resource })),
    ];
  };
  return resourceKinds.flatMap((kind) => {
    const members = resources.filter((resource) => resource.kind === kind);
    return members.length > 0 ? group(kind, [], members) : [];
  });
}
