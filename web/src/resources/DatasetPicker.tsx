import './resources.css';
import { Plus } from 'lucide-react';
import { useState } from 'react';
import { Button } from '../components';
import { useText } from './messages';
import { NewDatasetDialog } from './NewDatasetDialog';
import { ReferencePicker, type ReferencePickerProps, referenceTo } from './ReferencePicker';

export type { Reference } from './model';

export interface DatasetPickerProps extends Omit<ReferencePickerProps, 'kind' | 'actions'> {
  /** A sink is offered only the formats that can be written. */
  purpose?: 'source' | 'sink';
}

/** Chooses a dataset and gives its parameters values, or makes one by browsing a store. */
export function DatasetPicker({ purpose = 'source', ...rest }: DatasetPickerProps) {
  const t = useText();
  const [isCreating, setCreating] = useState(false);
  return (
    <>
      <ReferencePicker
        kind="dataset"
        {...rest}
        actions={
          <Button icon={<Plus />} aria-label={t('newDataset')} onClick={() => setCreating(true)}>
            {t('new')}
          </Button>
        }
      />
      {isCreating && (
        <NewDatasetDialog
          purpose={purpose}
          onClose={() => setCreating(false)}
          onCreated={(name) => rest.onChange(referenceTo('dataset', name))}
        />
      )}
    </>
  );
}
