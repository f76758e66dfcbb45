import { Rows3, SlidersHorizontal, X } from 'lucide-react';
import { Checkbox, IconButton, Labelled, Menu, Popover, Select, TextInput } from '../components';
import { type DroppedFile, updateDropped } from './dropped';
import { useText } from './messages';
import type { Choices, DroppedTable } from './model';

const encodings = ['UTF-8', 'Shift_JIS', 'EUC-JP', 'UTF-16', 'windows-1252', 'ISO-8859-1', 'GB18030', 'Big5', 'EUC-KR'];

interface OptionsProps {
  choices: Choices;
  /** Not known while the file cannot be read. */
  format: string | undefined;
  onChange: (changes: Choices) => void;
}

function Options({ choices, format, onChange }: OptionsProps) {
  const t = useText();
  const automatic = { value: '', label: t('automatic') };
  const isDelimited = format === undefined || format === 'delimited';
  return (
    <div className="stack reading-options">
      {format !== 'excel' && (
        <Labelled label={t('encoding')}>
          <Select
            value={choices.encoding ?? ''}
            options={[automatic, ...encodings.map((value) => ({ value }))]}
            onChange={(encoding) => onChange({ encoding })}
          />
        </Labelled>
      )}
      {isDelimited && (
        <Labelled label={t('delimiter')}>
          <Select
            value={choices.delimiter ?? ''}
            options={[automatic, { value: ',' }, { value: ';' }, { value: '|' }, { value: 'tab', label: t('tab') }]}
            onChange={(delimiter) => onChange({ delimiter })}
          />
        </Labelled>
      )}
      {(isDelimited || format === 'excel') && (
        <>
          <Labelled label={t('skipLines')}>
            <TextInput
              type="number"
              min={0}
              placeholder={t('automatic')}
              value={choices.skipLines ?? ''}
              onCommit={(lines) => onChange({ skipLines: lines || undefined })}
            />
          </Labelled>
          <Checkbox
            label={t('hasHeader')}
            checked={choices.hasHeader ?? true}
            onChange={(hasHeader) => onChange({ hasHeader })}
          />
        </>
      )}
    </div>
  );
}

export function ReadingChoices({ file: { choices, outline }, table }: { file: DroppedFile; table?: DroppedTable }) {
  const t = useText();
  const change = (changes: Choices) => updateDropped({ choices: { ...choices, ...changes } });
  const { unrolls = [] } = choices;
  const lists = table?.columns.filter((column) => column.isList && !unrolls.includes(column.name)) ?? [];
  const records = (outline?.candidates ?? []).map(({ path, records: count }) => ({
    value: path,
    label: t('candidate', { path, count }),
  }));
  if (outline?.root && !records.some(({ value }) => value === outline.root))
    records.push({ value: outline.root, label: t('wholeDocument', { path: outline.root }) });

  return (
    <>
      {outline?.record && (
        <label className="row reading-choice">
          {t('records')}
          <Select
            value={choices.record ?? outline.record}
            options={records}
            onChange={(record) => change({ record: record === outline.record ? undefined : record, unrolls: [] })}
          />
        </label>
      )}
      {outline && outline.sheets.length > 1 && (
        <label className="row reading-choice">
          {t('sheet')}
          <Select
            value={choices.sheet ?? outline.sheet ?? ''}
            options={outline.sheets.map((value) => ({ value }))}
            onChange={(sheet) => change({ sheet })}
          />
        </label>
      )}
      {unrolls.map((name, place) => (
        <span key={name} className="unrolled-list" data-tone="violet">
          {t('unrolled', { name })}
          <IconButton
            label={t('stopUnrolling', { name })}
            icon={<X />}
            onClick={() => change({ unrolls: unrolls.slice(0, place) })}
          />
        </span>
      ))}
      {lists.length > 0 && (
        <Menu
          label={t('unroll')}
          icon={<Rows3 />}
          items={lists.map(({ name }) => ({ label: name, onSelect: () => change({ unrolls: [...unrolls, name] }) }))}
        />
      )}
      {!['parquet', 'avro', 'orc'].includes(outline?.format ?? '') && (
        <Popover label={t('options')} icon={<SlidersHorizontal />}>
          {() => <Options choices={choices} format={outline?.format} onChange={change} />}
        </Popover>
      )}
    </>
  );
}
