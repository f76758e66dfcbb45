import { ScanSearch } from 'lucide-react';
import { Button, Spinner } from '../components';
import { useText } from './messages';
import type { Task } from '../api/useTask';

export function ImportButton({ task, isUrged, onClick }: { task: Task; isUrged: boolean; onClick: () => void }) {
  const t = useText();
  if (task.isRunning) {
    return (
      <span className="row" role="status">
        <Spinner />
        {t('importing')}
        <Button onClick={task.stop}>{t('stop')}</Button>
      </span>
    );
  }
  return (
    <Button variant={isUrged ? 'primary' : 'secondary'} icon={<ScanSearch />} title={t('importHelp')} onClick={onClick}>
      {t('importSchema')}
    </Button>
  );
}
