import { Plus } from 'lucide-react';
import { use, useState } from 'react';
import { asArray, asObject, asText, getAt, type Json, setAt } from '../../api/json';
import type { ResourceKind, ResourceRef } from '../../api/types';
import { Button, type FieldProps } from '../../components';
import { Arguments } from '../Arguments';
import { DatasetPicker } from '../DatasetPicker';
import { EditingContext, fitSettings } from '../editing';
import { useText } from '../messages';
import type { Reference } from '../model';
import { ReferencePicker, useReferenced } from '../ReferencePicker';
import { captionOf, choicesOf } from './caption';

/** Another dataset or connection, and the settings that fit it, are one step of undo. */
function useFittingChange({ field, value, onChange }: FieldProps) {
  const editing = use(EditingContext);
  return (next: Reference | undefined) => {
    if (!editing || !next || next.referenceName === getAt(value, ['referenceName'])) return onChange(next);
    const path = [...editing.path, ...field.path];
    const step = `${path.join('.')} ${next.referenceName}`;
    editing.document.edit((properties) => setAt(properties, path, next), step);
    fitSettings(editing, step);
  };
}

export function ReferenceField(props: FieldProps) {
  const { field, value, isReadOnly } = props;
  const changeAndFit = useFittingChange(props);
  const onChange = use(EditingContext)?.site.kind === 'dataset' ? changeAndFit : props.onChange;
  const kind = choicesOf(field)[0] as ResourceKind;
  return (
    <ReferencePicker kind={kind} {...captionOf(props)} value={value} onChange={onChange} isReadOnly={isReadOnly} />
  );
}

export function DatasetField(props: FieldProps) {
  const { field, value, isReadOnly } = props;
  const onChange = useFittingChange(props);
  const purpose = field.purpose === 'sink' ? 'sink' : 'source';
  return (
    <DatasetPicker {...captionOf(props)} purpose={purpose} value={value} onChange={onChange} isReadOnly={isReadOnly} />
  );
}

export function ArgumentsField({ field, value, onChange, isReadOnly }: FieldProps) {
  const { kind, name } = field.of as ResourceRef;
  return <Arguments of={useReferenced(kind, name)} value={value} onChange={onChange} isReadOnly={isReadOnly} />;
}

/** A trigger's pipeline, and what it passes. */
export function PipelineCallField(props: FieldProps) {
  const { value, onChange, isReadOnly } = props;
  const reference = getAt(value, ['pipelineReference']);
  return (
    <div className="reference stack">
      <ReferencePicker
        kind="pipeline"
        {...captionOf(props)}
        value={reference}
        onChange={(pipelineReference) => onChange(pipelineReference && { pipelineReference })}
        isReadOnly={isReadOnly}
      />
      <Arguments
        of={useReferenced('pipeline', asText(getAt(reference, ['referenceName'])))}
        value={getAt(value, ['parameters'])}
        onChange={(parameters) => onChange({ ...asObject(value), parameters })}
        isReadOnly={isReadOnly}
      />
    </div>
  );
}

export function PipelineCallsField(props: FieldProps) {
  const t = useText();
  const { label, error, onChange, isReadOnly } = props;
  const calls = asArray(props.value);
  const [isAdding, setAdding] = useState(false);
  const hasBlank = isAdding || calls.length === 0;
  const change = (index: number, next: Json | undefined) => {
    setAdding(false);
    onChange(calls.toSpliced(index, 1, ...(next === undefined ? [] : [next])));
  };
  return (
    <div className="reference stack">
      {(hasBlank ? [...calls, undefined] : calls).map((value, index) => (
        <PipelineCallField
          key={index}
          {...props}
          label={index === 0 ? label : `${label} ${index + 1}`}
          error={index === 0 ? error : undefined}
          value={value}
          onChange={(next) => change(index, next)}
        />
      ))}
      {!hasBlank && !isReadOnly && (
        <Button className="form-add" icon={<Plus />} onClick={() => setAdding(true)}>
          {t('anotherPipeline')}
        </Button>
      )}
    </div>
  );
}
