import { X } from 'lucide-react';
import { asObject, asText, getAt, type Json, type JsonObject, setAt } from '../api/json';
import type { ResourceRef } from '../api/types';
import { IconButton } from '../components';
import { useDocument } from '../shell/documents';
import { DynamicInput } from './DynamicInput';
import { useText } from './messages';

interface ArgumentsProps {
  /** The definition whose parameters get these values. */
  of: ResourceRef | undefined;
  value: Json | undefined;
  onChange: (value: JsonObject | undefined) => void;
  isReadOnly?: boolean;
}

/** A row for each parameter that is declared, and for each value that is left over from one that was. */
export function Arguments({ of, value, onChange, isReadOnly }: ArgumentsProps) {
  const t = useText();
  const target = useDocument(of);
  const declared = asObject(getAt(target?.properties, ['parameters']));
  const leftOver = Object.keys(asObject(value)).filter((name) => getAt(declared, [name]) === undefined);
  const names = [...Object.keys(declared), ...leftOver];
  if (!of || !target || names.length === 0) return null;

  const change = (name: string, next: Json | undefined) => {
    const values = { ...asObject(value) };
    setAt(values, [name], next);
    onChange(Object.keys(values).length > 0 ? values : undefined);
  };

  return (
    <div className="arguments" role="group" aria-label={t('parametersOf', { name: of.name })}>
      {names.map((name) => (
        <div key={name} className="argument">
          <span className="truncate" title={name}>
            {name}
          </span>
          <DynamicInput
            label={name}
            value={getAt(value, [name])}
            onChange={(next) => change(name, next)}
            type={asText(getAt(declared, [name, 'type']))}
            placeholder={asText(getAt(declared, [name, 'defaultValue']))}
            isReadOnly={isReadOnly}
          />
          {leftOver.includes(name) && !isReadOnly && (
            <IconButton label={t('removeLeftOver', { name })} icon={<X />} onClick={() => change(name, undefined)} />
          )}
        </div>
      ))}
    </div>
  );
}
