import type { ResourceKind } from '../api/types';
import { navigate } from '../shell/router';
import { NewDatasetDialog } from './NewDatasetDialog';
import { NewTypedDialog } from './NewTypedDialog';

interface Props {
  onClose: () => void;
}

const open = (kind: ResourceKind) => (name: string) => navigate([kind, name]);

/** The dialogs of the tree's New menu, which open what they have made. */
export const NewDataset = (props: Props) => <NewDatasetDialog {...props} onCreated={open('dataset')} />;

export const NewConnection = (props: Props) => (
  <NewTypedDialog kind="linkedService" {...props} onCreated={open('linkedService')} />
);

export const NewTrigger = (props: Props) => <NewTypedDialog kind="trigger" {...props} onCreated={open('trigger')} />;
