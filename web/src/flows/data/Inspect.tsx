import { useVirtualizer } from '@tanstack/react-virtual';
import { ChevronRight } from 'lucide-react';
import { useRef, useState } from 'react';
import { Badge, IconButton, SearchBox, TypeIcon } from '../../components';
import { useText } from '../messages';
import type { ColumnTree } from '../model';

const lineHeight = 28;
const indent = 16;

interface Line {
  column: ColumnTree;
  /** Positions from the top. */
  path: number[];
}

function holds(column: ColumnTree, search: string): boolean {
  return column.name.toLowerCase().includes(search) || (column.fields ?? []).some((field) => holds(field, search));
}

function linesOf(columns: ColumnTree[], search: string, folded: ReadonlySet<string>, outer: number[] = []): Line[] {
  return columns.flatMap((column, position) => {
    if (!holds(column, search)) return [];
    const path = [...outer, position];
    const fields = folded.has(path.join()) ? [] : (column.fields ?? []);
    return [
      { column, path },
      ...linesOf(fields, column.name.toLowerCase().includes(search) ? '' : search, folded, path),
    ];
  });
}

/** A stream's columns and the fields below them, with their types. */
export function Inspect({ step, columns }: { step: string; columns: ColumnTree[] }) {
  const t = useText();
  const [search, setSearch] = useState('');
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const scroller = useRef<HTMLDivElement>(null);
  const lines = linesOf(columns, search.toLowerCase(), folded);
  const list = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => lineHeight,
    overscan: 10,
  });
  const drifted = columns.filter(({ isDrifted }) => isDrifted).length;
  const isAllNew = columns.every(({ origin }) => origin === step);
  return (
    <>
      <div className="inspect-search">
        <SearchBox label={t('findColumn')} value={search} onChange={setSearch} />
      </div>
      <div ref={scroller} className="inspect-lines" role="group" aria-label={t('columns')} tabIndex={0}>
        <ul style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => {
            const { column, path } = lines[index] as Line;
            const key = path.join();
            return (
              <li key={key} aria-level={path.length} style={{ top: start, paddingLeft: indent * (path.length - 1) }}>
                {column.fields ? (
                  <IconButton
                    label={t('expand', { name: column.name })}
                    icon={<ChevronRight />}
                    aria-expanded={!folded.has(key)}
                    onClick={() =>
                      setFolded(
                        new Set(folded.has(key) ? [...folded].filter((other) => other !== key) : [...folded, key]),
                      )
                    }
                  />
                ) : (
                  <span className="inspect-leaf" />
                )}
                <TypeIcon type={column.type} />
                <span className="truncate" title={column.name}>
                  {column.name}
                </span>
                {column.isDrifted && (
                  <Badge tone="violet" title={t('driftedHelp')}>
                    {t('drifted')}
                  </Badge>
                )}
                {!isAllNew && column.origin === step && <Badge tone="accent">{t('changedHere')}</Badge>}
                <span className="spacer" />
                <span className="mono muted truncate" title={column.type}>
                  {column.type}
                </span>
              </li>
            );
          })}
        </ul>
      </div>
      <div className="flow-footer">
        <span>{t('columnCount', { count: columns.length })}</span>
        {drifted > 0 && <span>{t('driftCount', { count: drifted })}</span>}
      </div>
    </>
  );
}
