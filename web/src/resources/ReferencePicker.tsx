import { ArrowUpRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { asObject, asText, getAt, type Json } from '../api/json';
import type { ResourceKind } from '../api/types';
import { IconButton, Labelled, Select } from '../components';
import { useResources } from '../shell/factory';
import { navigate } from '../shell/router';
import { Arguments } from './Arguments';
import { useText } from './messages';
import type { Reference } from './model';

export interface ReferencePickerProps {
  kind: ResourceKind;
  label: string;
  value: Json | undefined;
  onChange: (reference: Reference | undefined) => void;
  help?: string;
  error?: string;
  required?: boolean;
  isReadOnly?: boolean;
  /** Beside the list. */
  actions?: ReactNode;
}

const referenceTypes: Partial<Record<ResourceKind, string>> = {
  dataset: 'DatasetReference',
  linkedService: 'LinkedServiceReference',
  pipeline: 'PipelineReference',
  dataflow: 'DataFlowReference',
  trigger: 'TriggerReference',
};

export const referenceTo = (kind: ResourceKind, name: string): Reference => ({
  referenceName: name,
  type: referenceTypes[kind],
});

/** Nothing if the reference names no definition that the factory has. */
export function useReferenced(kind: ResourceKind, name: string) {
  const found = useResources(kind).find((resource) => resource.name.toLowerCase() === name.toLowerCase());
  return found && { kind, name: found.name };
}

/** Chooses a definition. A reference to a dataset or a connection also holds the values of its parameters. */
export function ReferencePicker({ kind, value, onChange, isReadOnly, actions, ...caption }: ReferencePickerProps) {
  const t = useText();
  const options = useResources(kind).map(({ name }) => ({ value: name }));
  const name = asText(typeof value === 'string' ? value : getAt(value, ['referenceName']));
  const target = useReferenced(kind, name);
  return (
    <div className="reference stack">
      <Labelled {...caption}>
        <div className="row">
          <Select
            value={target?.name ?? name}
            options={[{ value: '', label: t('choose') }, ...options]}
            onChange={(next) => onChange(next === '' ? undefined : referenceTo(kind, next))}
            disabled={isReadOnly}
          />
          {target && (
            <IconButton
              label={t('open', target)}
              icon={<ArrowUpRight />}
              onClick={() => navigate([kind, target.name])}
            />
          )}
          {!isReadOnly && actions}
        </div>
      </Labelled>
      {(kind === 'dataset' || kind === 'linkedService') && (
        <Arguments
          of={target}
          value={getAt(value, ['parameters'])}
          onChange={(parameters) => onChange({ ...referenceTo(kind, name), ...asObject(value), parameters })}
          isReadOnly={isReadOnly}
        />
      )}
    </div>
  );
}
