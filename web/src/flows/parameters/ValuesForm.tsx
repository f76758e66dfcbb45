import { Save, Trash2 } from 'lucide-react';
import { useState } from 'react';
import { asObject, asText } from '../../api/json';
import { Button, Dialog, Form, IconButton, Labelled, QuotedText, Select, TextInput } from '../../components';
import { useFlow } from '../context';
import { useText } from '../messages';
import { entryOf } from '../model';
import type { ValueSets } from './valueSets';

function SaveDialog({ valueSets, onClose }: { valueSets: ValueSets; onClose: () => void }) {
  const t = useText();
  const [name, setName] = useState('');
  return (
    <Dialog
      title={t('saveValues')}
      onClose={onClose}
      onSubmit={() => {
        valueSets.save(name.trim());
        onClose();
      }}
      actions={
        <Button type="submit" variant="primary" disabled={name.trim() === ''}>
          {t(valueSets.names.includes(name.trim()) ? 'replace' : 'save')}
        </Button>
      }
    >
      <Labelled label={t('setName')} help={<QuotedText text={t('setHelp')} />}>
        <TextInput value={name} onChange={setName} />
      </Labelled>
    </Dialog>
  );
}

export function ValuesForm({ valueSets }: { valueSets: ValueSets }) {
  const t = useText();
  const { parameters } = useFlow().outline;
  const { entered, chosen, enter } = valueSets;
  const [isSaving, setSaving] = useState(false);
  const isDeclared = ([name]: [string, string]) => parameters.some(({ cells }) => cells.NAME === name);
  const { own = [], others = [] } = Object.groupBy(Object.entries(entered), (pair) =>
    isDeclared(pair) ? 'own' : 'others',
  );
  return (
    <div className="stack">
      <div className="row">
        <Select
          aria-label={t('valueSet')}
          value={chosen ?? ''}
          options={[
            {
              value: '',
              label: t(chosen || Object.keys(valueSets.values).length === 0 ? 'defaults' : 'unsavedValues'),
            },
            ...valueSets.names.map((value) => ({ value })),
          ]}
          onChange={valueSets.choose}
        />
        <Button icon={<Save />} onClick={() => setSaving(true)}>
          {t('saveValues')}
        </Button>
        {chosen && (
          <IconButton
            label={t('deleteSet', { name: chosen })}
            icon={<Trash2 />}
            onClick={() => valueSets.remove(chosen)}
          />
        )}
      </div>
      {parameters.map(({ cells: { NAME: name = '', DEFAULT: fallback } }) => (
        <Labelled key={name} label={t('valueOf', { name })}>
          <TextInput
            value={entryOf(entered, name) ?? ''}
            placeholder={fallback && t('byDefault', { fallback })}
            onChange={(text) => enter({ ...entered, [name]: text })}
          />
        </Labelled>
      ))}
      <Form
        fields={[{ path: ['others'], kind: 'pairs', label: t('otherValues'), help: t('otherValuesHelp') }]}
        value={{ others: Object.fromEntries(others) }}
        onChange={(_, next) => {
          const texts = Object.entries(asObject(next)).map(([name, value]) => [name, asText(value)] as const);
          enter(Object.fromEntries([...own, ...texts]));
        }}
      />
      {isSaving && <SaveDialog valueSets={valueSets} onClose={() => setSaving(false)} />}
    </div>
  );
}
