import { FolderSearch } from 'lucide-react';
import { use, useState } from 'react';
import { call } from '../../api/client';
import { asText, getAt, type JsonObject, setAt } from '../../api/json';
import { Button, DiagnosticList, Dialog, type FieldProps } from '../../components';
import type { OpenDocument } from '../../shell/documents';
import { EditingContext } from '../editing';
import { useText } from '../messages';
import { type Connection, useConnections } from '../model';
import { PlaceInputs } from '../PlaceInputs';
import { nowhere, serviceOf, StoreBrowser } from '../StoreBrowser';
import { useAction } from '../useAction';

interface BrowseDialogProps {
  dataset: OpenDocument;
  connection: Connection;
  onClose: () => void;
}

function BrowseDialog({ dataset, connection, onClose }: BrowseDialogProps) {
  const t = useText();
  const [place, setPlace] = useState(nowhere);
  const choose = useAction(async () => {
    const format = asText(dataset.properties.type);
    const made = await call<JsonObject>('resources/dataset', { ...serviceOf(connection), ...place, format });
    dataset.edit((properties) => {
      for (const key of connection.family === 'files' ? ['location'] : ['schema', 'table', 'tableName']) {
        setAt(properties, ['typeProperties', key], getAt(made, ['typeProperties', key]));
      }
    });
    onClose();
  });
  const actions = (
    <Button type="submit" variant="primary" disabled={choose.isBusy}>
      {t('use')}
    </Button>
  );
  return (
    <Dialog title={connection.name} size="medium" onClose={onClose} onSubmit={choose.start} actions={actions}>
      <div className="store-chooser">
        <StoreBrowser connection={connection} place={place} onChange={setPlace} />
      </div>
      <div className="store-choice">
        <PlaceInputs family={connection.family} place={place} onChange={setPlace} />
      </div>
      <DiagnosticList diagnostics={choose.failures} />
    </Dialog>
  );
}

/** Points a dataset at another place in its store. */
export function BrowseField({ label, isReadOnly }: FieldProps) {
  const dataset = use(EditingContext)?.document;
  const [isOpen, setOpen] = useState(false);
  const service = asText(getAt(dataset?.properties, ['linkedServiceName', 'referenceName'])).toLowerCase();
  const connection = useConnections().data?.find(({ name }) => name.toLowerCase() === service);
  if (!dataset || isReadOnly) return null;
  return (
    <div className="wide">
      <Button icon={<FolderSearch />} disabled={!connection} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {isOpen && connection && (
        <BrowseDialog dataset={dataset} connection={connection} onClose={() => setOpen(false)} />
      )}
    </div>
  );
}
