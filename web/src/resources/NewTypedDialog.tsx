import { useState } from 'react';
import { Button, DiagnosticList, Dialog, Labelled, Select, TextInput } from '../components';
import { useLabel } from '../i18n';
import { createResource, freeName } from '../shell/factory';
import { useText } from './messages';
import { type ResourceType, useCatalogue } from './model';
import { useAction } from './useAction';

export interface NewResourceProps {
  onClose: () => void;
  onCreated: (name: string) => void;
}

/** Asks for the name and the type of a new connection or trigger. */
export function NewTypedDialog({ kind, onClose, onCreated }: NewResourceProps & { kind: 'linkedService' | 'trigger' }) {
  const t = useText();
  const labelOf = useLabel();
  const isTrigger = kind === 'trigger';
  const types: ResourceType[] = useCatalogue()?.[isTrigger ? 'triggers' : 'connections'] ?? [];
  const [name, setName] = useState(() => freeName(kind, isTrigger ? 'trigger' : 'connection'));
  const [wanted, setWanted] = useState('');
  const chosen = types.find(({ type }) => type === wanted) ?? types[0];
  const create = useAction(async () => {
    if (!chosen) return;
    await createResource(kind, name.trim(), chosen.start);
    onClose();
    onCreated(name.trim());
  });

  return (
    <Dialog
      title={t(isTrigger ? 'newTrigger' : 'newConnection')}
      onClose={onClose}
      onSubmit={create.start}
      actions={
        <Button type="submit" variant="primary" disabled={!chosen || name.trim() === '' || create.isBusy}>
          {t('create')}
        </Button>
      }
    >
      <Labelled label={t('name')}>
        <TextInput value={name} onChange={setName} onFocus={(event) => event.target.select()} />
      </Labelled>
      <Labelled label={t('type')} help={isTrigger ? undefined : t('standInHelp')}>
        <Select
          value={chosen?.type ?? ''}
          options={types.map(({ type, label }) => ({ value: type, label: labelOf(label) }))}
          onChange={setWanted}
        />
      </Labelled>
      <DiagnosticList diagnostics={create.failures} />
    </Dialog>
  );
}
