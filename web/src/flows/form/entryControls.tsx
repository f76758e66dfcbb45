import { useState } from 'react';
import { asObject, asText, isObject, type Json } from '../../api/json';
import { Form, Labelled, Segmented, Select } from '../../components';
import { type Label, useLabel } from '../../i18n';
import { DatasetPicker } from '../../resources/DatasetPicker';
import { useResources } from '../../shell/factory';
import { useEntered, useEntry, useFlow } from '../context';
import { useText } from '../messages';
import type { Step, TextField } from '../model';

interface ServiceProps {
  step: Step;
  member: string;
  label: Label;
  /** The member that it takes the place of. */
  replaces?: string;
}

export function ServiceControl({ step, member, label, replaces }: ServiceProps) {
  const t = useText();
  const entry = useEntry(step);
  const services = useResources('linkedService').map(({ name }) => ({ value: name }));
  const choose = (referenceName: string) =>
    entry.write({
      ...(replaces && { [replaces]: undefined }),
      [member]: referenceName ? { referenceName, type: 'LinkedServiceReference' } : undefined,
    });
  return (
    <Labelled label={useLabel()(label)}>
      <Select
        value={asText(entry.read(member, 'referenceName'))}
        options={[{ value: '', label: t('none') }, ...services]}
        onChange={choose}
      />
    </Labelled>
  );
}

/** A dataset; or, for one that the script itself describes, a linked service. */
export function StoreControl({ step }: { step: Step }) {
  const t = useText();
  const entry = useEntry(step);
  const [chosen, setChosen] = useState<'dataset' | 'inline'>();
  const kind = chosen ?? (isObject(entry.read('linkedService')) ? 'inline' : 'dataset');
  const dataset = useEntered<Json | undefined>(entry.read('dataset'), (reference) =>
    entry.write({ dataset: reference, linkedService: undefined }),
  );
  return (
    <div className="step-store" {...dataset.typingProps}>
      <Segmented
        label={t('storeKind')}
        value={kind}
        options={[
          { value: 'dataset', label: t('dataset') },
          { value: 'inline', label: t('inline') },
        ]}
        onChange={setChosen}
      />
      {kind === 'inline' ? (
        <ServiceControl step={step} member="linkedService" label={t('linkedService')} replaces="dataset" />
      ) : (
        <DatasetPicker
          label={t('dataset')}
          purpose={step.operation === 'sink' ? 'sink' : 'source'}
          value={isObject(dataset.value) ? dataset.value : undefined}
          onChange={dataset.onChange}
        />
      )}
    </div>
  );
}

export function FlowletControl({ step, field }: { step: Step; field: TextField }) {
  const t = useText();
  const { edit } = useFlow();
  const entry = useEntry(step);
  const flowlets = useResources('dataflow').filter(({ type }) => type.toLowerCase() === 'flowlet');
  const reference = useEntered(asObject(entry.read('flowlet')), (flowlet) => entry.write({ flowlet }));
  return (
    <div className="stack" {...reference.typingProps}>
      <Labelled label={useLabel()(field.label)}>
        <Select
          value={field.value}
          options={flowlets.map(({ name }) => ({ value: name }))}
          onChange={(value) => edit({ action: 'set', step: step.name, field: field.key, value })}
        />
      </Labelled>
      {isObject(entry.read('flowlet')) && (
        <Form
          fields={[{ path: ['parameters'], kind: 'pairs', label: t('flowletParameters') }]}
          value={reference.value}
          onChange={(_, parameters) => reference.onChange({ ...reference.value, parameters })}
        />
      )}
    </div>
  );
}
