import { useState } from 'react';
import { asArray, asText, type Json, parseNumber } from '../../api/json';
import { Checkbox, type FieldProps, Labelled, Select, TextInput } from '../../components';
import { useLabel } from '../../i18n';
import { DynamicInput } from '../DynamicInput';
import { useText } from '../messages';
import { captionOf, choicesOf } from './caption';

export function DynamicField(props: FieldProps) {
  const { field, label, value, onChange, isReadOnly } = props;
  const isLong = field.kind === 'dynamicLines' || (field.kind === 'dynamic' && field.required);
  return (
    <div className={isLong ? 'long' : 'short'}>
      <Labelled {...captionOf(props)} isGroup>
        <DynamicInput
          label={label}
          value={value}
          onChange={onChange}
          type={field.kind === 'dynamicNumber' ? 'int' : (field.literal as string | undefined)}
          isBare={field.isBare === true}
          multiline={field.kind === 'dynamicLines'}
          placeholder={field.placeholder}
          isReadOnly={isReadOnly}
        />
      </Labelled>
    </div>
  );
}

/** The usual values by name, and any other as text. An empty text can be one of the usual. */
export function ChoiceOrTextField(props: FieldProps) {
  const t = useText();
  const labelOf = useLabel();
  const { field, label, value, onChange, isReadOnly } = props;
  const [isTyping, setTyping] = useState(false);
  const choices = field.choices ?? [];
  const actual = value ?? field.default;
  const index = choices.findIndex((choice) => choice.value === actual);
  const selected = isTyping ? 'other' : actual === undefined ? 'unset' : index < 0 ? 'other' : String(index);
  const options = [
    ...(field.default === undefined ? [{ value: 'unset', label: t('automatic') }] : []),
    ...choices.map((choice, at) => ({ value: String(at), label: labelOf(choice.label) || asText(choice.value) })),
    { value: 'other', label: t('other') },
  ];
  const choose = (next: string) => {
    setTyping(next === 'other');
    if (next !== 'other') onChange(choices[Number(next)]?.value);
  };
  return (
    <Labelled {...captionOf(props)}>
      <Select value={selected} options={options} onChange={choose} disabled={isReadOnly} />
      {selected === 'other' && (
        <DynamicInput label={t('otherValue', { label })} value={value} onChange={onChange} isReadOnly={isReadOnly} />
      )}
    </Labelled>
  );
}

export function SeveralChoicesField(props: FieldProps) {
  const labelOf = useLabel();
  const { field, label, value, onChange, isReadOnly } = props;
  const chosen = asArray(value);
  const all = [...new Set([...choicesOf(field), ...chosen.map(asText)])];
  const toggle = (choice: string, isOn: boolean) =>
    onChange(isOn ? [...chosen, choice] : chosen.filter((other) => asText(other) !== choice));
  return (
    <Labelled {...captionOf(props)} isGroup>
      <div className="several-choices" role="group" aria-label={label}>
        {all.map((choice) => (
          <Checkbox
            key={choice}
            label={labelOf(field.choices?.find((each) => each.value === choice)?.label) || choice}
            checked={chosen.some((other) => asText(other) === choice)}
            onChange={(isOn) => toggle(choice, isOn)}
            disabled={isReadOnly}
          />
        ))}
      </div>
    </Labelled>
  );
}

export function NumbersField(props: FieldProps) {
  const { value, onChange, isReadOnly } = props;
  const change = (text: string) => {
    const words = text.split(/[\s,、]+/).filter(Boolean);
    onChange(words.length > 0 ? words.map((word) => parseNumber(word) ?? word) : undefined);
  };
  return (
    <Labelled {...captionOf(props)}>
      <TextInput value={asArray(value).map(asText).join(', ')} onCommit={change} readOnly={isReadOnly} />
    </Labelled>
  );
}

export function ModeField({ field, label, onChange, isReadOnly }: FieldProps) {
  return (
    <div className="wide">
      <Checkbox
        label={label}
        checked={field.isOn === true}
        onChange={() => onChange(field.other as Json)}
        disabled={isReadOnly}
      />
    </div>
  );
}
