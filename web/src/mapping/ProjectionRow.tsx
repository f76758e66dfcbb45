import { Plus } from 'lucide-react';
import { Checkbox, IconButton, Select, TextInput, TypeIcon } from '../components';
import { addField, type DeclaredRow, fieldsAt } from './declaredFields';
import { useText } from './messages';
import type { DeclaredField, TypeChoice } from './model';
import { moveItem, RowButtons } from './parts';
import { Twisty } from './Twisty';

interface ProjectionRowProps {
  row: DeclaredRow;
  types: readonly TypeChoice[];
  isFolded: boolean;
  onFold: () => void;
  onAddField: () => void;
  /** The recipe changes the columns in place. */
  onChange: (recipe: (columns: DeclaredField[]) => void) => void;
}

export function ProjectionRow({ row, types, isFolded, onFold, onAddField, onChange }: ProjectionRowProps) {
  const t = useText();
  const { field, address, path: name } = row;
  const place = address.at(-1) ?? 0;
  const changeSiblings = (recipe: (siblings: DeclaredField[]) => unknown) =>
    onChange((columns) => recipe(fieldsAt(columns, address.slice(0, -1))));
  const set = (changes: Partial<DeclaredField>) =>
    changeSiblings((siblings) => Object.assign(siblings[place] ?? {}, changes));
  const choiceOf = (type: string) => types.find((choice) => choice.name === type);
  const setType = (type: string) => {
    const fields: DeclaredField[] = [];
    if (type === 'struct') addField(fields, 'field');
    set({ type, arguments: choiceOf(type)?.arguments ?? '', format: '', fields });
  };

  return (
    <div className="projection-row">
      <div className="projection-name">
        <Twisty
          name={name}
          depth={address.length - 1}
          isOpen={field.fields.length > 0 ? !isFolded : undefined}
          onToggle={onFold}
        />
        <TypeIcon type={field.lists > 0 ? '[]' : field.type} />
        <TextInput
          aria-label={t('nameOf', { source: name })}
          value={field.name}
          onCommit={(text) => set({ name: text })}
        />
      </div>
      <div className="projection-type">
        <Select
          aria-label={t('typeOf', { name })}
          value={field.type}
          options={types.map((choice) => ({ value: choice.name }))}
          onChange={setType}
        />
        {choiceOf(field.type)?.arguments && (
          <TextInput
            aria-label={t('argumentsOf', { name })}
            value={field.arguments}
            onCommit={(text) => set({ arguments: text })}
          />
        )}
        {field.type === 'struct' && <IconButton label={t('addField', { name })} icon={<Plus />} onClick={onAddField} />}
      </div>
      <Checkbox
        aria-label={t('isArray', { name })}
        label={field.lists > 1 && `×${field.lists}`}
        checked={field.lists > 0}
        onChange={(isList) => set({ lists: isList ? 1 : 0 })}
      />
      <div>
        {(choiceOf(field.type)?.takesFormat || field.format) && (
          <TextInput
            className="mono"
            aria-label={t('formatOf', { name })}
            value={field.format}
            onCommit={(format) => set({ format })}
          />
        )}
      </div>
      <RowButtons
        name={name}
        place={place}
        count={row.siblings}
        onMove={(to) => changeSiblings((siblings) => moveItem(siblings, place, to))}
        onRemove={() => changeSiblings((siblings) => siblings.splice(place, 1))}
      />
    </div>
  );
}
