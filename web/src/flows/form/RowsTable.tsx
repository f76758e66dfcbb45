import { ArrowUp, Plus, X } from 'lucide-react';
import { useState } from 'react';
import { Button, IconButton, Select } from '../../components';
import { useLabel } from '../../i18n';
import { useText } from '../messages';
import type { Row, RowShape } from '../model';
import { CellControl } from './CellControl';

/** It keeps the cells of `from` that it has too. */
function rowOfShape(shape: RowShape, from?: Row): Row {
  const cells = shape.cells.map(({ key, initial }) => [key, from?.cells[key] || initial] as const);
  return { shape: shape.key, cells: Object.fromEntries(cells) };
}

/** More shapes than this are chosen in the row, rather than by a button each. */
const mostAddButtons = 3;
/** A list may have a thousand rows, each with an editor. */
const rowsAtOnce = 50;

interface RowsTableProps {
  label: string;
  step: string;
  shapes: RowShape[];
  rows: Row[];
  fewestRows: number;
  mostRows?: number;
  onChange: (rows: Row[]) => void;
}

export function RowsTable({ label, step, shapes, rows: stored, fewestRows, mostRows, onChange }: RowsTableProps) {
  const t = useText();
  const labelOf = useLabel();
  const [shownRows, setShownRows] = useState(rowsAtOnce);
  const offered = shapes.filter(({ key }) => key !== 'script' || shapes.length === 1);
  const [usual] = offered;
  if (!usual) return null;
  const rows = [...stored, ...Array.from({ length: fewestRows - stored.length }, () => rowOfShape(usual))];
  const choosesInRow = offered.length > mostAddButtons;
  const add = (shape: RowShape) => {
    setShownRows(Math.max(shownRows, rows.length + 1));
    onChange([...rows, rowOfShape(shape)]);
  };
  return (
    <div className="step-rows" role="group" aria-label={label}>
      {rows.slice(0, shownRows).map((row, index) => {
        const shape = shapes.find(({ key }) => key === row.shape) ?? usual;
        const name = `${label} ${index + 1}`;
        const replace = (next: Row) => onChange(rows.with(index, next));
        const isHeaded = mostRows !== 1 || shape.cells.length > 1;
        const showsHeads = isHeaded && (index === 0 || (!choosesInRow && rows[index - 1]?.shape !== row.shape));
        const cells = shape.cells.map((cell) => (
          <div key={cell.key} className="step-cell" data-kind={cell.choices.length > 0 ? 'word' : cell.kind}>
            {showsHeads && <span className="step-cell-head truncate">{labelOf(cell.label)}</span>}
            <CellControl
              label={isHeaded ? labelOf(cell.label) : label}
              step={step}
              cell={cell}
              isAlone={!isHeaded}
              value={row.cells[cell.key] ?? ''}
              onChange={(text) => replace({ ...row, cells: { ...row.cells, [cell.key]: text } })}
            />
          </div>
        ));
        const shapeChoice = choosesInRow && (
          <div key="shape" className="step-cell" data-kind="shape">
            {showsHeads && <span className="step-cell-head">{t('shape')}</span>}
            <Select
              aria-label={t('shape')}
              value={row.shape}
              options={offered.map((each) => ({ value: each.key, label: labelOf(each.label) }))}
              onChange={(key) => replace(rowOfShape(offered.find((each) => each.key === key) ?? usual, row))}
            />
          </div>
        );
        return (
          <div key={index} className="step-row" role="group" aria-label={name} data-headed={showsHeads}>
            <div className="step-cells" data-wraps={cells.length > 4}>
              {cells.toSpliced(1, 0, ...(shapeChoice ? [shapeChoice] : []))}
            </div>
            {mostRows !== 1 && (
              <IconButton
                label={t('moveUp', { label: name })}
                icon={<ArrowUp />}
                disabled={index === 0}
                onClick={() => onChange(rows.toSpliced(index, 1).toSpliced(index - 1, 0, row))}
              />
            )}
            {mostRows !== fewestRows && (
              <IconButton
                label={t('removeRow', { label: name })}
                icon={<X />}
                disabled={rows.length <= fewestRows}
                onClick={() => onChange(rows.toSpliced(index, 1))}
              />
            )}
          </div>
        );
      })}
      <div className="row">
        {rows.length > shownRows && (
          <Button onClick={() => setShownRows(shownRows + rowsAtOnce)}>
            {t('moreRows', { count: rows.length - shownRows })}
          </Button>
        )}
        {rows.length < (mostRows ?? Infinity) &&
          (choosesInRow ? [usual] : offered).map((shape) => (
            <Button
              key={shape.key}
              icon={<Plus />}
              aria-label={t('addTo', { label, shape: choosesInRow ? t('rule') : labelOf(shape.label) })}
              onClick={() => add(shape)}
            >
              {choosesInRow ? t('rule') : labelOf(shape.label)}
            </Button>
          ))}
      </div>
    </div>
  );
}
