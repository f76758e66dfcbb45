import { useVirtualizer } from '@tanstack/react-virtual';
import {
  type KeyboardEvent,
  type PointerEvent,
  type ReactNode,
  useEffect,
  useId,
  useMemo,
  useRef,
  useState,
} from 'react';
import { CodeEditor } from '../code/CodeEditor';
import { Dialog } from '../Dialog';
import { useText } from '../messages';
import { isNumeric, TypeIcon } from './TypeIcon';

export interface GridColumn {
  name: string;
  type?: string;
  /** By default, what its name and first values need. */
  width?: number;
}

type CellText = (row: number, column: number) => string | null | undefined;

interface DataGridProps {
  label: string;
  columns: readonly GridColumn[];
  rowCount: number;
  cell: CellText;
  selectedColumn?: number;
  /** On a click on its header, or Enter there. */
  onSelectColumn?: (column: number) => void;
  /** Drawn below a column's name, in `headerExtraHeight` pixels. */
  headerExtra?: (column: number) => ReactNode;
  headerExtraHeight?: number;
  /** In place of the row's number. */
  rowHeader?: (row: number) => ReactNode;
}

/** Row -1 is the header. */
interface Place {
  row: number;
  column: number;
}

const rowHeight = 26;
const nameHeight = 30;
const numberWidth = 52;
const longestShownText = 400;

/** Wide characters count twice. */
const lengthOf = (text: string) => text.length + (text.match(/[\u2e80-\uffef]/g)?.length ?? 0);

function fittingWidth({ name, width }: GridColumn, index: number, rowCount: number, cell: CellText): number {
  if (width) return width;
  let wanted = 8 * lengthOf(name) + 44;
  for (let row = 0; row < Math.min(rowCount, 20); row++) {
    wanted = Math.max(wanted, 7.4 * lengthOf(cell(row, index)?.slice(0, 60) ?? '') + 22);
  }
  return Math.round(Math.min(320, Math.max(88, wanted)));
}

function moved({ row, column }: Place, { key, ctrlKey }: KeyboardEvent): Place | undefined {
  return {
    ArrowUp: { row: row - 1, column },
    ArrowDown: { row: row + 1, column },
    ArrowLeft: { row, column: column - 1 },
    ArrowRight: { row, column: column + 1 },
    PageUp: { row: row - 10, column },
    PageDown: { row: row + 10, column },
    Home: { row: ctrlKey ? 0 : row, column: 0 },
    End: { row: ctrlKey ? Infinity : row, column: Infinity },
  }[key];
}

/** Draws only the cells in view. Arrow keys move, Ctrl+C copies, and Enter or a double click shows a whole value. */
export function DataGrid(props: DataGridProps) {
  const { label, columns, rowCount, cell, selectedColumn, onSelectColumn, headerExtra, rowHeader } = props;
  const t = useText();
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [active, setActive] = useState<Place>({ row: -1, column: 0 });
  const [opened, setOpened] = useState<Place>();
  const [chosenWidths, setChosenWidths] = useState(new Map<string, number>());
  const headerHeight = nameHeight + (headerExtra ? (props.headerExtraHeight ?? 36) : 0);

  const widths = useMemo(
    () => columns.map((column, index) => chosenWidths.get(column.name) ?? fittingWidth(column, index, rowCount, cell)),
    [columns, rowCount, cell, chosenWidths],
  );
  const rows = useVirtualizer({
    count: rowCount,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    paddingStart: headerHeight,
    scrollPaddingStart: headerHeight,
    overscan: 6,
  });
  const across = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => widths[index] ?? 0,
    paddingStart: numberWidth,
    scrollPaddingStart: numberWidth,
    overscan: 2,
  });
  const allWidths = widths.join();
  useEffect(() => across.measure(), [across, allWidths]);

  const open = (place: Place) => (place.row < 0 ? onSelectColumn?.(place.column) : setOpened(place));
  const onKeyDown = (event: KeyboardEvent) => {
    const wanted = moved(active, event);
    if (wanted) {
      event.preventDefault();
      const row = Math.max(-1, Math.min(wanted.row, rowCount - 1));
      const column = Math.max(0, Math.min(wanted.column, columns.length - 1));
      setActive({ row, column });
      if (row >= 0) rows.scrollToIndex(row);
      across.scrollToIndex(column);
    } else if (event.key === 'Enter') {
      event.preventDefault();
      open(active);
    } else if (event.key === 'c' && (event.ctrlKey || event.metaKey) && getSelection()?.isCollapsed) {
      const text = active.row < 0 ? columns[active.column]?.name : cell(active.row, active.column);
      void navigator.clipboard.writeText(text ?? '');
    }
  };
  const resize = (name: string, { currentTarget, pointerId, clientX }: PointerEvent) => {
    const left = currentTarget.parentElement?.getBoundingClientRect().left;
    if (left === undefined || !currentTarget.hasPointerCapture(pointerId)) return;
    setChosenWidths(new Map(chosenWidths).set(name, Math.max(48, Math.round(clientX - left))));
  };

  const shownRows = rows.getVirtualItems();
  const shownColumns = across.getVirtualItems();
  const isActiveDrawn =
    shownColumns.some(({ index }) => index === active.column) &&
    (active.row < 0 || shownRows.some(({ index }) => index === active.row));
  const cellProps = (row: number, { index: column, start, size }: (typeof shownColumns)[number]) => ({
    id: row === active.row && column === active.column ? id : undefined,
    'data-active': (row === active.row && column === active.column) || undefined,
    'data-selected': column === selectedColumn || undefined,
    'aria-colindex': column + 2,
    style: { left: start, width: size },
    onPointerDown: () => setActive({ row, column }),
  });

  return (
    <>
      <div
        ref={scroller}
        className="grid"
        role="grid"
        aria-label={label}
        aria-readonly
        aria-rowcount={rowCount + 1}
        aria-colcount={columns.length + 1}
        aria-activedescendant={isActiveDrawn ? id : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <div className="grid-sheet" style={{ width: across.getTotalSize(), height: rows.getTotalSize() }}>
          <div className="grid-header" role="row" aria-rowindex={1} style={{ height: headerHeight }}>
            <div className="grid-number" aria-hidden style={{ width: numberWidth }} />
            {shownColumns.map((item) => {
              const { name, type } = columns[item.index] ?? { name: '' };
              return (
                <div
                  key={item.index}
                  role="columnheader"
                  aria-label={name}
                  {...cellProps(-1, item)}
                  onClick={() => onSelectColumn?.(item.index)}
                >
                  <div className="grid-name" title={type ? `${name}: ${type}` : name} style={{ height: nameHeight }}>
                    {type && <TypeIcon type={type} />}
                    <span className="truncate">{name}</span>
                  </div>
                  {headerExtra?.(item.index)}
                  <div
                    className="grid-resizer"
                    onClick={(event) => event.stopPropagation()}
                    onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
                    onPointerMove={(event) => resize(name, event)}
                  />
                </div>
              );
            })}
          </div>
          {shownRows.map(({ index: row, start }) => (
            <div
              key={row}
              className="grid-row"
              role="row"
              aria-rowindex={row + 2}
              style={{ top: start, height: rowHeight }}
            >
              <div className="grid-number" role="rowheader" style={{ width: numberWidth }}>
                {rowHeader?.(row) ?? row + 1}
              </div>
              {shownColumns.map((item) => {
                const text = cell(row, item.index);
                return (
                  <div
                    key={item.index}
                    role="gridcell"
                    data-null={text === null || undefined}
                    data-numeric={isNumeric(columns[item.index]?.type) || undefined}
                    {...cellProps(row, item)}
                    onDoubleClick={() => open({ row, column: item.index })}
                  >
                    {text === null ? 'null' : text?.slice(0, longestShownText).replace(/\r?\n/g, '↵')}
                  </div>
                );
              })}
            </div>
          ))}
        </div>
      </div>
      {opened && opened.row < rowCount && (
        <Dialog
          size="medium"
          title={t('cellOf', { column: columns[opened.column]?.name ?? '', row: opened.row + 1 })}
          onClose={() => setOpened(undefined)}
        >
          <CodeEditor label={t('wholeValue')} value={cell(opened.row, opened.column) ?? ''} />
        </Dialog>
      )}
    </>
  );
}
