import { ChevronDown } from 'lucide-react';
import { useId, useState } from 'react';
import { useCall } from '../../api/useCall';
import { DiagnosticList, Popover, SearchBox, Select, TextInput, TypeIcon } from '../../components';
import { moveFocus } from '../../components/roving';
import { ExpressionEditor } from '../../expressions/ExpressionEditor';
import { useLabel } from '../../i18n';
import { useSite } from '../context';
import { useText } from '../messages';
import type { Cell, InputColumn } from '../model';

const mostListedColumns = 100;

interface ColumnChoicesProps {
  step: string;
  /** Of a step with two inputs. By default, the columns of all. */
  input?: number;
  onPick: (column: InputColumn) => void;
}

function ColumnChoices({ step, input, onPick }: ColumnChoicesProps) {
  const t = useText();
  const [search, setSearch] = useState('');
  const { data, error } = useCall<InputColumn[][]>('flows/input-columns', useSite(step));
  const all = (input === undefined ? data?.flat() : data?.[input]) ?? [];
  const columns = all.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));
  return (
    <div className="column-choices" onKeyDown={(event) => moveFocus(event, 'input, button', 'down')}>
      <SearchBox label={t('findColumn')} value={search} onChange={setSearch} />
      <div className="menu">
        {columns.slice(0, mostListedColumns).map((column, index) => (
          <button key={index} type="button" aria-label={column.name} onClick={() => onPick(column)}>
            <TypeIcon type={column.type} />
            <span className="truncate">{column.name}</span>
          </button>
        ))}
        {columns.length > mostListedColumns && (
          <p className="menu-group">{t('moreColumns', { count: columns.length - mostListedColumns })}</p>
        )}
        {data && columns.length === 0 && <p className="menu-group">{t('noColumns')}</p>}
        {error && <DiagnosticList diagnostics={[error]} />}
      </div>
    </div>
  );
}

function ColumnPicker({ label, onPick, ...choices }: ColumnChoicesProps & { label: string }) {
  const t = useText();
  return (
    <Popover label={t('pickColumn', { label })} icon={<ChevronDown />} isIconOnly>
      {(close) => (
        <ColumnChoices
          {...choices}
          onPick={(column) => {
            close();
            onPick(column);
          }}
        />
      )}
    </Popover>
  );
}

interface CellControlProps {
  label: string;
  step: string;
  cell: Cell;
  /** It is the whole field. */
  isAlone: boolean;
  value: string;
  onChange: (text: string) => void;
}

export function CellControl({ label, step, cell, isAlone, value, onChange }: CellControlProps) {
  const labelOf = useLabel();
  const suggestions = useId();
  const site = { ...useSite(step), language: 'flow', pattern: cell.pattern } as const;
  const options = cell.choices.map((choice) => ({ value: choice.value, label: labelOf(choice.label) }));
  const text = { 'aria-label': label, value };
  switch (cell.kind) {
    case 'expression':
    case 'argument':
      return <ExpressionEditor label={label} site={site} value={value} onChange={onChange} multiline={isAlone} />;
    case 'column':
      return (
        <div className="picked-cell">
          <ExpressionEditor label={label} site={site} value={value} onChange={onChange} />
          <ColumnPicker label={label} step={step} input={cell.input} onPick={({ reference }) => onChange(reference)} />
        </div>
      );
    case 'name':
      return (
        <div className="picked-cell">
          <TextInput {...text} onChange={onChange} />
          <ColumnPicker label={label} step={step} onPick={({ name }) => onChange(name)} />
        </div>
      );
    case 'identifier':
      return <TextInput {...text} onCommit={(name) => onChange(name.trim())} />;
    case 'type':
      return (
        <>
          <TextInput {...text} className="mono" list={suggestions} onCommit={onChange} />
          <datalist id={suggestions}>
            {options.map((option) => (
              <option key={option.value} value={option.value} />
            ))}
          </datalist>
        </>
      );
    default:
      return options.length > 0 ? (
        <Select
          {...text}
          value={options.some((option) => option.value === '') ? value : value || cell.initial}
          options={options}
          onChange={onChange}
        />
      ) : (
        <TextInput {...text} onChange={onChange} />
      );
  }
}
