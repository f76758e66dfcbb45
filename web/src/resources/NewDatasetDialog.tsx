import './resources.css';
import { Globe, HardDrive } from 'lucide-react';
import { useState } from 'react';
import { call } from '../api/client';
import type { JsonObject } from '../api/json';
import { Button, DiagnosticList, Dialog, EmptyState, ErrorState, Labelled, Select, TextInput } from '../components';
import { createResource, useResources } from '../shell/factory';
import { ConnectionList } from './ConnectionList';
import { useText } from './messages';
import { type Family, unusedName, useCatalogue, useConnections } from './model';
import type { NewResourceProps } from './NewTypedDialog';
import { PlaceInputs } from './PlaceInputs';
import { nowhere, type Place, serviceOf, StoreBrowser } from './StoreBrowser';
import { useAction } from './useAction';

const withDatasets: Family[] = ['files', 'database', 'http', 'rest'];

function nameFor({ file, table, folder }: Place): string {
  const stem = file.split('.')[0] || table || folder.split('/').findLast(Boolean) || 'dataset';
  return stem.replace(/[^\p{L}\p{N}_]+/gu, '_');
}

/** Makes a dataset of a place that is browsed. A folder or database of the data that has no connection gets one. */
export function NewDatasetDialog({ purpose, onClose, onCreated }: NewResourceProps & { purpose?: 'source' | 'sink' }) {
  const t = useText();
  const catalogue = useCatalogue();
  const answer = useConnections();
  const datasets = useResources('dataset').map((dataset) => dataset.name);
  const [wanted, setWanted] = useState<string>();
  const [place, setPlace] = useState(nowhere);
  const [folderFormat, setFolderFormat] = useState<string>();
  const [typedName, setTypedName] = useState<string>();

  const connections = (answer.data ?? []).filter(({ family }) => withDatasets.includes(family));
  // A real store is not contacted until it is chosen.
  const connection = connections.find(({ name, state }) => (wanted ? name === wanted : state === 'standIn'));
  const formats = (catalogue?.formats ?? []).filter(({ isWritable }) => isWritable || purpose !== 'sink');
  const format = (formats.find(({ type }) => type === (place.format ?? folderFormat)) ?? formats[0])?.type ?? '';
  const name = typedName ?? unusedName(nameFor(place), datasets);

  const create = useAction(async () => {
    if (!connection) return;
    const properties = await call<JsonObject>('resources/dataset', { ...serviceOf(connection), ...place, format });
    const service = connection.isNew && catalogue?.connections.find(({ type }) => type === connection.type);
    if (service) await createResource('linkedService', connection.name, service.start);
    await createResource('dataset', name.trim(), properties);
    onClose();
    onCreated(name.trim());
  });
  const choose = (next: string) => {
    setWanted(next);
    setPlace(nowhere);
  };
  const move = (next: Place) => {
    setWanted(connection?.name);
    setPlace(next);
  };

  return (
    <Dialog
      title={t('newDataset')}
      size="large"
      onClose={onClose}
      onSubmit={create.start}
      actions={
        <Button type="submit" variant="primary" disabled={!connection || name.trim() === '' || create.isBusy}>
          {t('create')}
        </Button>
      }
    >
      <div className="store-chooser">
        <ConnectionList connections={connections} chosen={connection?.name} onChoose={choose} />
        {answer.error && <ErrorState error={answer.error} onRetry={answer.reload} />}
        {answer.data && !connection && (
          <EmptyState icon={<HardDrive />} title={t('chooseConnection')}>
            {t('chooseConnectionHelp')}
          </EmptyState>
        )}
        {connection?.family === 'files' || connection?.family === 'database' ? (
          <StoreBrowser
            key={connection.name}
            connection={connection}
            place={place}
            onChange={move}
            onFormat={purpose === 'sink' ? undefined : setFolderFormat}
          />
        ) : (
          connection && <EmptyState icon={<Globe />} title={t('typeAddress')} />
        )}
      </div>
      <div className="store-choice">
        {connection && <PlaceInputs family={connection.family} place={place} onChange={move} />}
        {(connection?.family === 'files' || connection?.family === 'http') && (
          <Labelled label={t('format')}>
            <Select
              value={format}
              options={formats.map(({ type, label }) => ({ value: type, label }))}
              onChange={(next) => move({ ...place, format: next })}
            />
          </Labelled>
        )}
        <Labelled label={t('name')}>
          <TextInput value={name} onChange={setTypedName} />
        </Labelled>
      </div>
      {connection?.isNew && <p className="muted">{t('alsoMakesConnection', { name: connection.name })}</p>}
      <DiagnosticList diagnostics={create.failures} />
    </Dialog>
  );
}
