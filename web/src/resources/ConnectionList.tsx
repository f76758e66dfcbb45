import { Database, Globe, HardDrive, Plus } from 'lucide-react';
import { useState } from 'react';
import { Button } from '../components';
import { useText } from './messages';
import type { Connection } from './model';
import { NewTypedDialog } from './NewTypedDialog';

interface ConnectionListProps {
  connections: readonly Connection[];
  chosen: string | undefined;
  onChoose: (name: string) => void;
}

export function ConnectionList({ connections, chosen, onChoose }: ConnectionListProps) {
  const t = useText();
  const [isCreating, setCreating] = useState(false);
  return (
    <div className="connection-list">
      <ul aria-label={t('connections')}>
        {connections.map(({ name, family, place, product }) => (
          <li key={name}>
            <button
              type="button"
              className="store-entry"
              aria-description={place || product}
              aria-pressed={name === chosen}
              onClick={() => onChoose(name)}
            >
              {family === 'files' ? <HardDrive /> : family === 'database' ? <Database /> : <Globe />}
              <span className="connection-names">
                <span className="truncate">{name}</span>
                <span className="truncate muted" aria-hidden>
                  {place || product}
                </span>
              </span>
            </button>
          </li>
        ))}
      </ul>
      <Button icon={<Plus />} onClick={() => setCreating(true)}>
        {t('newConnection')}
      </Button>
      {isCreating && <NewTypedDialog kind="linkedService" onClose={() => setCreating(false)} onCreated={onChoose} />}
    </div>
  );
}
