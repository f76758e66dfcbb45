import { produce } from 'immer';
import { ArrowUp, Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { asArray, asObject, isObject, type Json, type JsonObject, setAt } from '../../api/json';
import { Button, IconButton } from '../Button';
import { JsonEditor } from '../code/JsonEditor';
import { Labelled, TextInput } from '../inputs';
import { useText } from '../messages';
import { notify } from '../Notices';
import type { FieldProps } from './fields';
import { Form } from './Form';
import { JsonField } from './valueFields';

interface RowsProps<Item> {
  of: FieldProps;
  items: readonly Item[];
  blank: Item;
  onChange: (items: Item[]) => void;
  isOrdered?: boolean;
  children: (item: Item, label: string, replace: (item: Item) => void) => ReactNode;
}

function Rows<Item>({ of, items, blank, onChange, isOrdered, children }: RowsProps<Item>) {
  const t = useText();
  const { field, label, help, error, isReadOnly } = of;
  return (
    <Labelled label={label} help={help} error={error} required={field.required} isGroup>
      {items.map((item, index) => {
        const name = `${label} ${index + 1}`;
        const without = items.toSpliced(index, 1);
        return (
          <div key={index} className="form-row">
            {children(item, name, (next) => onChange(items.with(index, next)))}
            {!isReadOnly && isOrdered && (
              <IconButton
                label={t('moveUp', { label: name })}
                icon={<ArrowUp />}
                disabled={index === 0}
                onClick={() => onChange(without.toSpliced(index - 1, 0, item))}
              />
            )}
            {!isReadOnly && (
              <IconButton label={t('remove', { label: name })} icon={<X />} onClick={() => onChange(without)} />
            )}
          </div>
        );
      })}
      {!isReadOnly && (
        <Button
          className="form-add"
          icon={<Plus />}
          aria-label={t('addTo', { label })}
          onClick={() => onChange([...items, blank])}
        >
          {t('add')}
        </Button>
      )}
    </Labelled>
  );
}

interface ItemProps {
  label: string;
  value: Json | undefined;
  onChange: (value: Json) => void;
  isReadOnly: boolean;
}

function Item({ label, value, onChange, isReadOnly }: ItemProps) {
  if (typeof value === 'string') {
    return <TextInput aria-label={label} value={value} onChange={onChange} readOnly={isReadOnly} />;
  }
  return <JsonEditor label={label} value={value} onChange={isReadOnly ? undefined : (next) => onChange(next ?? '')} />;
}

const isAbsent = (value: Json | undefined) => value === undefined || value === null;

function arrayRows(props: FieldProps) {
  const onChange = (items: Json[]) => props.onChange(items.length > 0 ? items : undefined);
  return { of: props, items: asArray(props.value), onChange };
}

export function TextsField(props: FieldProps) {
  if (!isAbsent(props.value) && !Array.isArray(props.value)) return <JsonField {...props} />;
  return (
    <Rows<Json> {...arrayRows(props)} blank="">
      {(item, label, replace) => <Item label={label} value={item} onChange={replace} isReadOnly={props.isReadOnly} />}
    </Rows>
  );
}

/** An array of objects, each with the declared `fields`. */
export function ListField(props: FieldProps) {
  const { field, value, kinds, isReadOnly } = props;
  if (!isAbsent(value) && !Array.isArray(value)) return <JsonField {...props} />;
  return (
    <Rows<Json> {...arrayRows(props)} blank={{}} isOrdered>
      {(item, label, replace) => (
        <div className="form-item" role="group" aria-label={label}>
          <Form
            fields={field.fields ?? []}
            value={item}
            kinds={kinds}
            isReadOnly={isReadOnly}
            onChange={(path, next) =>
              replace(produce<object>(asObject(item), (draft) => setAt(draft as JsonObject, path, next)) as JsonObject)
            }
          />
        </div>
      )}
    </Rows>
  );
}

/** An object of names and values. */
export function PairsField(props: FieldProps) {
  const t = useText();
  const { value, onChange, isReadOnly } = props;
  if (!isAbsent(value) && !isObject(value)) return <JsonField {...props} />;
  const pairs = Object.entries(asObject(value));
  let count = pairs.length + 1;
  while (Object.hasOwn(asObject(value), `name${count}`)) count++;
  const change = (next: typeof pairs) => {
    if (new Set(next.map(([name]) => name)).size < next.length) notify(t('nameTaken'), 'warning');
    else onChange(next.length > 0 ? Object.fromEntries(next) : undefined);
  };
  return (
    <Rows<(typeof pairs)[number]> of={props} items={pairs} blank={[`name${count}`, '']} onChange={change}>
      {([name, item], label, replace) => (
        <>
          <TextInput
            aria-label={t('nameOf', { label })}
            value={name}
            onCommit={(next) => replace([next, item])}
            readOnly={isReadOnly}
          />
          <Item
            label={t('valueOf', { label })}
            value={item}
            onChange={(next) => replace([name, next])}
            isReadOnly={isReadOnly}
          />
        </>
      )}
    </Rows>
  );
}
