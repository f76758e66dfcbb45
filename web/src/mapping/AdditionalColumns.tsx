import { ChevronDown, Plus } from 'lucide-react';
import { asText, getAt, isObject, type Json, type JsonPath } from '../api/json';
import { Button, Menu, Section, TextInput } from '../components';
import { ExpressionEditor } from '../expressions/ExpressionEditor';
import type { PipelineSite } from '../expressions/site';
import { useText } from './messages';
import { moveItem, RowButtons } from './parts';

interface AdditionalColumnsProps {
  columns: readonly Json[];
  /** The names of those that can be copied. */
  sourceColumns: readonly string[];
  site: PipelineSite;
  /** The path starts at the list. */
  onSet: (path: JsonPath, value: Json | undefined) => void;
}

const mostOffered = 30;

/** The text columns that a Copy adds to those of its source. */
export function AdditionalColumns({ columns, sourceColumns, site, onSet }: AdditionalColumnsProps) {
  const t = useText();
  const move = (from: number, to: number) => {
    const moved = [...columns];
    moveItem(moved, from, to);
    onSet([], moved);
  };
  const add = () => onSet([columns.length], { name: `added${columns.length + 1}`, value: '$$FILEPATH' });
  return (
    <Section
      title={t('added')}
      actions={
        <Button variant="quiet" icon={<Plus />} onClick={add}>
          {t('addAdded')}
        </Button>
      }
    >
      {columns.map((column, place) => {
        const number = place + 1;
        const name = asText(getAt(column, ['name']));
        const value = getAt(column, ['value']);
        const setValue = (text: string) =>
          onSet([place, 'value'], /^@(?!@)|@\{/.test(text) ? { value: text, type: 'Expression' } : text);
        return (
          <div key={`${place} of ${columns.length}`} className="added-column">
            <TextInput
              aria-label={t('addedName', { number })}
              value={name}
              onCommit={(text) => onSet([place, 'name'], text)}
            />
            <div className="with-menu">
              <ExpressionEditor
                label={t('addedValue', { number })}
                site={site}
                value={asText(isObject(value) ? value.value : value)}
                onChange={setValue}
              />
              <Menu
                label={t('addedValues', { number })}
                icon={<ChevronDown />}
                isIconOnly
                items={[
                  { label: t('filePath'), onSelect: () => setValue('$$FILEPATH') },
                  ...sourceColumns.slice(0, mostOffered).map((source) => ({
                    label: t('copyOf', { name: source }),
                    onSelect: () => setValue(`$$COLUMN:${source}`),
                  })),
                ]}
              />
            </div>
            <RowButtons
              name={name}
              place={place}
              count={columns.length}
              onMove={(to) => move(place, to)}
              onRemove={() => onSet(columns.length === 1 ? [] : [place], undefined)}
            />
          </div>
        );
      })}
    </Section>
  );
}
