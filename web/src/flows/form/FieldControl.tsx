import { Labelled, TextInput } from '../../components';
import { useLabel } from '../../i18n';
import { MappingEditor } from '../../mapping/MappingEditor';
import { ProjectionEditor } from '../../mapping/ProjectionEditor';
import { UnrollEditor } from '../../mapping/UnrollEditor';
import { useEntered, useFlow, useSite } from '../context';
import type { OptionField, RowsField, Step, StepField, TextField } from '../model';
import { FlowletControl, ServiceControl, StoreControl } from './entryControls';
import { useHelp } from './help';
import { OptionControl } from './OptionControl';
import { RowsTable } from './RowsTable';

interface ControlProps<Field> {
  step: Step;
  field: Field;
}

function useFieldValue<Field extends StepField>({ step, field }: ControlProps<Field>) {
  const { edit } = useFlow();
  return useEntered<Field['value']>(field.value, (value) =>
    edit({ action: 'set', step: step.name, field: field.key, value }, { mergeKey: `${step.name} ${field.key}` }),
  );
}

function Option(props: ControlProps<OptionField>) {
  const { typingProps, ...control } = useFieldValue(props);
  return (
    <div data-narrow={!['multiline', 'texts', 'pairs'].includes(props.field.kind)} {...typingProps}>
      <OptionControl step={props.step.name} field={props.field} {...control} />
    </div>
  );
}

function Rows(props: ControlProps<RowsField>) {
  const { field, step } = props;
  const label = useLabel()(field.label);
  const { typingProps, value, onChange } = useFieldValue(props);
  return (
    <div {...typingProps}>
      <Labelled label={label} help={useHelp(field.help)} isGroup>
        <RowsTable {...field} label={label} step={step.name} rows={value} onChange={onChange} />
      </Labelled>
    </div>
  );
}

function Clause(props: ControlProps<TextField>) {
  const { field, step } = props;
  const { typingProps, ...control } = useFieldValue(props);
  const editor = { ...control, site: { ...useSite(step.name), ...(field.input > 0 && { input: field.input }) } };
  return (
    <div data-clause={field.kind} {...typingProps}>
      {field.kind === 'mapping' && <MappingEditor {...editor} />}
      {field.kind === 'unroll' && <UnrollEditor {...editor} />}
      {field.kind === 'projection' && (
        <ProjectionEditor {...editor} clause={field.clause} canImport={step.operation === 'source'} />
      )}
    </div>
  );
}

function Text(props: ControlProps<TextField>) {
  const { field } = props;
  const label = useLabel();
  const { typingProps, value, onChange } = useFieldValue(props);
  return (
    <div data-narrow {...typingProps}>
      <Labelled label={label(field.label)} help={useHelp(field.help)}>
        <TextInput value={value} {...(field.kind === 'name' ? { onCommit: onChange } : { onChange })} />
      </Labelled>
    </div>
  );
}

export function FieldControl({ step, field }: ControlProps<StepField>) {
  switch (field.kind) {
    case 'rows':
      return <Rows step={step} field={field} />;
    case 'mapping':
    case 'projection':
    case 'unroll':
      return <Clause step={step} field={field} />;
    case 'name':
    case 'fileName':
      return <Text step={step} field={field} />;
    case 'store':
      return <StoreControl step={step} />;
    case 'service':
      return <ServiceControl step={step} member={field.key} label={field.label} />;
    case 'flowlet':
      return <FlowletControl step={step} field={field} />;
    default:
      return <Option step={step} field={field} />;
  }
}
