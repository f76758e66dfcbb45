import { useState } from 'react';
import { asText } from '../../api/json';
import { Banner, Button, DiagnosticList, Labelled, Select, Tabs, TextInput } from '../../components';
import { useLabel } from '../../i18n';
import { useEntered, useEntry, useFlow } from '../context';
import { useText } from '../messages';
import { entryOf, type FlowEdit, type Step, type StepForm, stepOfStream } from '../model';
import { FieldControl } from './FieldControl';

interface StepProps {
  step: Step;
  onEdit: (edit: FlowEdit) => void;
}

/** The keyboard's way to connect steps. */
function Inputs({ step, onEdit }: StepProps) {
  const t = useText();
  const { outline, palette } = useFlow();
  const kind = palette.steps.find(({ operation }) => operation === step.operation);
  const count = Math.max(kind?.fewestInputs ?? 0, Math.min(step.inputs.length + 1, kind?.mostInputs ?? 0));
  const streams = outline.steps.flatMap(({ outputs }) => outputs).filter((each) => stepOfStream(each) !== step.name);
  const options = [{ value: '', label: t('notConnected') }, ...streams.map((value) => ({ value }))];
  const labelOf = (input: number) => {
    if (kind?.mostInputs === 1) return t('input');
    return kind?.mostInputs === 2 && kind.fewestInputs === 2
      ? t(input === 0 ? 'leftInput' : 'rightInput')
      : t('inputNumber', { number: input + 1 });
  };
  return Array.from({ length: count }, (_, input) => (
    <Labelled key={input} label={labelOf(input)}>
      <Select
        value={step.inputs[input] ?? ''}
        options={options}
        onChange={(stream) =>
          onEdit(
            stream === ''
              ? { action: 'disconnect', link: { step: step.name, input } }
              : { action: 'connect', stream, step: step.name, input },
          )
        }
      />
    </Labelled>
  ));
}

function Identity({ step, onEdit }: StepProps) {
  const t = useText();
  const entry = useEntry(step);
  const name = useEntered(step.name, (next) => onEdit({ action: 'rename', step: step.name, name: next.trim() }));
  const description = useEntered(asText(entry.read('description')), (text) =>
    entry.write({ description: text || undefined }),
  );
  return (
    <div className="step-identity">
      <Labelled label={t('name')}>
        <TextInput value={name.value} onCommit={name.onChange} />
      </Labelled>
      <Labelled label={t('description')}>
        <TextInput value={description.value} onChange={description.onChange} />
      </Labelled>
      <Inputs step={step} onEdit={onEdit} />
    </div>
  );
}

export function StepPanel({ step, form, onEdit }: StepProps & { form: StepForm }) {
  const t = useText();
  const label = useLabel();
  const { document, status } = useFlow();
  const [chosen, setChosen] = useState(0);
  const shown = Math.min(chosen, form.sections.length - 1);
  const { state, diagnostics = [] } = entryOf(status?.steps, step.name) ?? {};
  const projection = form.sections.findIndex(({ fields }) =>
    fields.some(({ kind, value }) => kind === 'projection' && value === ''),
  );
  const lacksProjection = step.operation === 'source' && state === 'ok' && projection > 0 && shown === 0;
  return (
    <div className="fill">
      <Tabs
        label={t('stepSettings', { step: step.name })}
        tabs={form.sections.map(({ title }, index) => ({ id: String(index), label: label(title) }))}
        selected={String(shown)}
        onSelect={(id) => setChosen(Number(id))}
      >
        <fieldset key={shown} className="step-form" disabled={document.isReadOnly}>
          {shown === 0 && <Identity step={step} onEdit={onEdit} />}
          {form.sections[shown]?.fields.map((field) => (
            <FieldControl key={field.key} step={step} field={field} />
          ))}
        </fieldset>
      </Tabs>
      {lacksProjection && (
        <Banner actions={<Button onClick={() => setChosen(projection)}>{t('openProjection')}</Button>}>
          {t('noProjection')}
        </Banner>
      )}
      {diagnostics.length > 0 && (
        <div className="flow-problems" role="status" tabIndex={0}>
          <DiagnosticList diagnostics={diagnostics} />
        </div>
      )}
    </div>
  );
}
