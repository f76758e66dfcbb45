import { useState } from 'react';
import { asText, isObject, type Json, parseNumber } from '../../api/json';
import { useLabel } from '../../i18n';
import { JsonEditor } from '../code/JsonEditor';
import { QuotedText } from '../DiagnosticList';
import { Checkbox, Labelled, Select, TextArea, TextInput } from '../inputs';
import { useText } from '../messages';
import { type FieldProps, isSameChoice } from './fields';

const captionOf = ({ field, label, help, error }: FieldProps) => ({ label, help, error, required: field.required });
const placeholderOf = ({ field }: FieldProps) => field.placeholder ?? asText(field.default);
const isStructured = (value: Json | undefined) => isObject(value) || Array.isArray(value);

/** Also what the other kinds fall back on for a value that they could not show whole. */
export function JsonField(props: FieldProps) {
  const { label, value, onChange, isReadOnly } = props;
  return (
    <Labelled {...captionOf(props)} isGroup>
      <JsonEditor
        label={label}
        value={value}
        onChange={isReadOnly ? undefined : onChange}
        placeholder={placeholderOf(props)}
      />
    </Labelled>
  );
}

export function TextField(props: FieldProps) {
  const { field, value, onChange, isReadOnly } = props;
  if (isStructured(value)) return <JsonField {...props} />;
  const text = asText(value);
  const control = {
    value: text,
    onChange: (next: string) => onChange(next === '' ? undefined : next),
    placeholder: placeholderOf(props),
    readOnly: isReadOnly,
  };
  return (
    <Labelled {...captionOf(props)}>
      {field.kind === 'multiline' || /[\r\n]/.test(text) ? (
        <TextArea {...control} />
      ) : (
        <TextInput {...control} type={field.kind === 'secret' ? 'password' : 'text'} />
      )}
    </Labelled>
  );
}

export function NumberField(props: FieldProps) {
  const t = useText();
  const { value, onChange, isReadOnly } = props;
  const [isWrong, setWrong] = useState(false);
  if (isStructured(value)) return <JsonField {...props} />;
  const change = (text: string) => {
    const number = parseNumber(text.trim());
    const isTaken = number !== undefined || text.trim() === '';
    setWrong(!isTaken);
    if (isTaken) onChange(number);
  };
  return (
    <Labelled {...captionOf(props)} error={isWrong ? t('notNumber') : props.error}>
      <TextInput
        inputMode="decimal"
        value={asText(value)}
        onChange={change}
        onCommit={() => setWrong(false)}
        placeholder={placeholderOf(props)}
        readOnly={isReadOnly}
      />
    </Labelled>
  );
}

export function FlagField(props: FieldProps) {
  const { field, label, help, error, value, onChange, isReadOnly } = props;
  const actual = value ?? field.default ?? false;
  if (!isSameChoice(actual, true) && !isSameChoice(actual, false)) return <JsonField {...props} />;
  return (
    <div className="flag-field">
      <Checkbox label={label} checked={isSameChoice(actual, true)} onChange={onChange} disabled={isReadOnly} />
      {(error ?? help) && (
        <div className="labelled-note" role={error ? 'alert' : undefined}>
          <QuotedText text={error ?? help ?? ''} />
        </div>
      )}
    </div>
  );
}

export function ChoiceField(props: FieldProps) {
  const t = useText();
  const labelOf = useLabel();
  const { field, value, onChange, isReadOnly } = props;
  if (isStructured(value)) return <JsonField {...props} />;
  const choices = field.choices ?? [];
  const choiceOf = (wanted: Json | undefined) =>
    choices.find((choice) => asText(choice.value) === asText(wanted)) ??
    choices.find((choice) => isSameChoice(choice.value, wanted));
  const options = choices.map((choice) => ({ value: asText(choice.value), label: labelOf(choice.label) || undefined }));
  const shown = asText(choiceOf(value ?? field.default)?.value ?? value);
  const canBeUnset = shown === '' || (!field.required && !choiceOf(field.default));
  if (canBeUnset && !choiceOf('')) {
    const label = field.default === undefined ? t('notSet') : t('byDefault', { value: asText(field.default) });
    options.unshift({ value: '', label });
  }
  return (
    <Labelled {...captionOf(props)}>
      <Select
        value={shown}
        options={options}
        onChange={(next) => onChange(choiceOf(next)?.value)}
        disabled={isReadOnly}
      />
    </Labelled>
  );
}
