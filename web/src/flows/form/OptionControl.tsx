import { SquareFunction } from 'lucide-react';
import { useState } from 'react';
import { asText, type Json } from '../../api/json';
import { Badge, Checkbox, Form, IconButton, Labelled, Select, TextArea, TextInput } from '../../components';
import { ExpressionEditor } from '../../expressions/ExpressionEditor';
import { useLabel } from '../../i18n';
import { useSite } from '../context';
import { useText } from '../messages';
import type { OptionField, OptionValue } from '../model';
import { useHelp } from './help';

interface LiteralProps {
  field: OptionField;
  value: Json | undefined;
  onChange: (value: Json | undefined) => void;
}

function LiteralControl({ field, value, onChange }: LiteralProps) {
  const t = useText();
  const labelOf = useLabel();
  const label = labelOf(field.label);
  const help = useHelp(field.help);
  const { kind, fallback, choices } = field;
  if (kind === 'flag') {
    return (
      <div className="labelled flag-field">
        <Checkbox label={label} checked={(value ?? fallback) === true} onChange={onChange} />
        {help && <div className="labelled-note">{help}</div>}
      </div>
    );
  }
  if (kind === 'texts' || kind === 'pairs') {
    return (
      <div className="labelled">
        <Form fields={[{ path: ['value'], kind, label }]} value={{ value }} onChange={(_, next) => onChange(next)} />
        {help && <div className="labelled-note">{help}</div>}
      </div>
    );
  }
  const text = { value: asText(value), placeholder: asText(fallback) };
  const options = choices.map((choice) => ({ value: choice.value, label: labelOf(choice.label) }));
  return (
    <Labelled label={label} help={help}>
      {kind === 'choice' && (
        <Select
          value={asText(value ?? fallback)}
          options={fallback === null ? [{ value: '', label: t('default') }, ...options] : options}
          onChange={onChange}
        />
      )}
      {kind === 'multiline' && <TextArea {...text} className="mono" rows={3} onCommit={onChange} />}
      {kind === 'number' && <TextInput {...text} inputMode="numeric" onCommit={onChange} />}
      {kind === 'text' && <TextInput {...text} onChange={onChange} />}
    </Labelled>
  );
}

interface OptionControlProps {
  step: string;
  field: OptionField;
  value: OptionValue;
  onChange: (value: OptionValue) => void;
}

/** Any option can be computed, as from a parameter, in place of having a plain value. */
export function OptionControl({ step, field, value, onChange }: OptionControlProps) {
  const t = useText();
  const label = useLabel()(field.label);
  const help = useHelp(field.help);
  const site = { ...useSite(step), language: 'flow' } as const;
  const [wantsExpression, setWantsExpression] = useState(false);
  const isExpression = value?.expression !== undefined || field.kind === 'expression' || wantsExpression;
  const toggle = () => {
    if (value?.expression !== undefined) onChange(null);
    setWantsExpression(!isExpression);
  };
  return (
    <div className="step-option">
      {isExpression ? (
        <Labelled label={label} help={help} isGroup>
          <ExpressionEditor
            label={label}
            site={site}
            value={value?.expression ?? asText(value?.spelt)}
            onChange={(expression) => onChange({ expression })}
          />
        </Labelled>
      ) : (
        <LiteralControl field={field} value={value?.literal} onChange={(literal) => onChange({ literal })} />
      )}
      <div className="step-option-marks">
        {field.isOurs && value !== null && <Badge title={t('oursHelp')}>{t('ours')}</Badge>}
        {field.kind !== 'expression' && (
          <IconButton
            label={t(isExpression ? 'useValue' : 'useExpression', { label })}
            icon={<SquareFunction />}
            data-active={isExpression}
            onClick={toggle}
          />
        )}
      </div>
    </div>
  );
}
