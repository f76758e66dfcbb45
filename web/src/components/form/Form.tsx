import './form.css';
import { Fragment } from 'react';
import { getAt, type Json, type JsonPath } from '../../api/json';
import { useLabel } from '../../i18n';
import { useText } from '../messages';
import { Section } from '../Section';
import { ListField, PairsField, TextsField } from './collectionFields';
import { type Field, type FieldKinds, isShown } from './fields';
import { ChoiceField, FlagField, JsonField, NumberField, TextField } from './valueFields';

interface FormProps {
  fields: readonly Field[];
  value: Json | undefined;
  onChange: (path: JsonPath, value: Json | undefined) => void;
  /** Further kinds of field, or others in place of those built in. Define them outside any component. */
  kinds?: FieldKinds;
  /** Messages, by the field's path joined with dots. */
  problems?: Record<string, string | undefined>;
  isReadOnly?: boolean;
}

function builtInKinds(): FieldKinds {
  return {
    text: TextField,
    multiline: TextField,
    secret: TextField,
    number: NumberField,
    flag: FlagField,
    choice: ChoiceField,
    json: JsonField,
    texts: TextsField,
    pairs: PairsField,
    list: ListField,
  };
}

/** Draws the fields that the server declares. One of an unknown kind is edited as JSON. */
export function Form({ fields, value, onChange, kinds = {}, problems = {}, isReadOnly = false }: FormProps) {
  const t = useText();
  const labelOf = useLabel();
  const allKinds = { ...builtInKinds(), ...kinds };
  const shown = fields.filter((field) => isShown(field, fields, value));
  const groups = Map.groupBy(
    shown.toSorted((left, right) => Number(left.advanced ?? false) - Number(right.advanced ?? false)),
    (field) => labelOf(field.group) || (field.advanced ? t('advanced') : ''),
  );

  const draw = (field: Field) => {
    const Kind = allKinds[field.kind] ?? JsonField;
    const key = field.path.join('.');
    return (
      <Kind
        key={`${key} ${field.kind}`}
        field={field}
        label={labelOf(field.label)}
        help={labelOf(field.help) || undefined}
        error={Object.hasOwn(problems, key) ? problems[key] : undefined}
        value={getAt(value, field.path)}
        onChange={(next) => onChange(field.path, next)}
        isReadOnly={isReadOnly}
        kinds={kinds}
      />
    );
  };

  return (
    <div className="form stack">
      {[...groups].map(([title, members]) => {
        if (title === '') return <Fragment key="">{members.map(draw)}</Fragment>;
        const folds = members.every((field) => field.advanced);
        const hasProblem = members.some((field) => problems[field.path.join('.')]);
        return (
          <Section key={title} title={title} startsOpen={folds ? hasProblem : undefined}>
            {members.map(draw)}
          </Section>
        );
      })}
    </div>
  );
}
