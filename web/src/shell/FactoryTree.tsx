import { ChevronRight, CircleAlert } from 'lucide-react';
import { type KeyboardEvent, useEffect, useMemo, useRef, useState } from 'react';
import { useShallow } from 'zustand/react/shallow';
import type { ResourceRef } from '../api/types';
import { moveFocus } from '../components/roving';
import { isUnsaved, keyOf, useDocuments } from './documents';
import { useFactory } from './factory';
import { KindIcon } from './kinds';
import { useText } from './messages';
import { askAbout } from './ResourceDialogs';
import { hrefOf } from './router';
import { type TreeRow, treeRows } from './treeRows';

/** In a larger factory, only the groups around the shown definition start unfolded. */
const mostUnfolded = 40;

/** Those that are on disk, and those whose files went while they had unsaved edits. */
function useAllResources() {
  const listed = useFactory((state) => state.listing?.resources);
  const orphans = useDocuments(
    useShallow((all) => Object.values(all).filter((state) => state.changed?.version === '')),
  );
  return useMemo(() => {
    const known = new Set(listed?.map(keyOf));
    const gone = orphans.filter((state) => !known.has(keyOf(state)));
    return [...(listed ?? []), ...gone.map(({ kind, name }) => ({ kind, name, type: '', folder: '', isBroken: true }))];
  }, [listed, orphans]);
}

export function FactoryTree({ search, shown }: { search: string; shown?: ResourceRef }) {
  const t = useText();
  const tree = useRef<HTMLDivElement>(null);
  const resources = useAllResources();
  const isReadOnly = useFactory((state) => state.listing?.isReadOnly);
  const unsaved = useDocuments(useShallow((all) => Object.values(all).filter(isUnsaved).map(keyOf)));
  const [chosen, setChosen] = useState(new Map<string, boolean>());
  const shownKey = shown && keyOf(shown);

  const rows = useMemo(() => {
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    const found = resources.filter(({ name, folder }) =>
      words.every((word) => `${folder} ${name}`.toLowerCase().includes(word)),
    );
    const isShown = (resource: ResourceRef) => keyOf(resource) === shownKey;
    const isOpen = (key: string, members: ResourceRef[]) =>
      words.length > 0 || (chosen.get(key) ?? (resources.length <= mostUnfolded || members.some(isShown)));
    return treeRows(found, isOpen);
  }, [resources, search, chosen, shownKey]);

  useEffect(() => {
    tree.current?.querySelector('[aria-selected=true]')?.scrollIntoView({ block: 'nearest' });
  }, [shownKey]);

  if (rows.length === 0) return <p className="factory-tree-empty">{t(search ? 'noMatches' : 'noResources')}</p>;

  const fold = (key: string, folds: boolean) => setChosen(new Map(chosen).set(key, !folds));
  const onKeyDown = (row: TreeRow, { key }: KeyboardEvent) => {
    if ('resource' in row) {
      if (!isReadOnly && key === 'F2') askAbout('rename', row.resource);
      if (!isReadOnly && key === 'Delete') askAbout('delete', row.resource);
      return;
    }
    const folds = { ArrowLeft: true, ArrowRight: false, Enter: row.isOpen, ' ': row.isOpen }[key];
    if (folds !== undefined) fold(row.key, folds);
  };
  const tabStop = rows.find((row) => row.key === shownKey) ?? rows[0];

  return (
    <div
      ref={tree}
      className="factory-tree"
      role="tree"
      aria-label={t('resources')}
      onKeyDown={(event) => moveFocus(event, '[role=treeitem]', 'down')}
    >
      {rows.map((row) => {
        const common = {
          role: 'treeitem',
          'aria-level': row.level,
          tabIndex: row === tabStop ? 0 : -1,
          style: { paddingLeft: 8 + 12 * Math.max(0, row.level - 2) },
          onKeyDown: (event: KeyboardEvent) => onKeyDown(row, event),
        };
        if (!('resource' in row)) {
          return (
            <div
              key={row.key}
              className="sidebar-row"
              aria-expanded={row.isOpen}
              onClick={() => fold(row.key, row.isOpen)}
              {...common}
            >
              <ChevronRight />
              <span className="truncate spacer">{row.folder ?? t(`${row.kind}Group`)}</span>
              <span className="factory-tree-count" aria-hidden>
                {row.count}
              </span>
            </div>
          );
        }
        const { kind, name, isBroken } = row.resource;
        const state = isBroken ? t('unreadable') : unsaved.includes(row.key) ? t('unsaved') : undefined;
        return (
          <a
            key={row.key}
            className="sidebar-row"
            href={hrefOf([kind, name])}
            title={state ? `${name} (${state})` : name}
            aria-selected={row.key === shownKey}
            {...common}
          >
            <KindIcon kind={kind} />
            <span className="truncate spacer">{name}</span>
            {isBroken ? <CircleAlert color="var(--danger)" /> : state && <span className="unsaved-dot" />}
          </a>
        );
      })}
    </div>
  );
}
