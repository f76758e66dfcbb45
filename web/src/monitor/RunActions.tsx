import { Ban, RotateCw } from 'lucide-react';
import { useState } from 'react';
import { Button, Menu, type MenuItem, notifyFailure } from '../components';
import { saveBeforeRun } from '../shell/saving';
import { useText } from './messages';
import { ParametersDialog } from './ParametersDialog';
import { cancelRun, rerun, type RerunFrom, type Run, subjectOf, withheldParameters } from './runs';

export function CancelButton({ run }: { run: Run }) {
  const t = useText();
  if (run.runEnd !== null) return null;
  return (
    <Button
      icon={<Ban />}
      disabled={run.status === 'Canceling'}
      onClick={() => void cancelRun(run.runId).catch(notifyFailure)}
    >
      {t('cancelRun')}
    </Button>
  );
}

interface RerunMenuProps {
  run: Run;
  /** One that the run may go on from. */
  activity?: string;
  onStarted: (runId: string) => void;
}

export function RerunMenu({ run, activity, onStarted }: RerunMenuProps) {
  const t = useText();
  const [waiting, setWaiting] = useState<RerunFrom>();
  if (run.runEnd === null) return null;
  const withheld = withheldParameters(run);
  const start = async (from: RerunFrom, secrets: Record<string, string> = {}) => {
    if (await saveBeforeRun()) onStarted(await rerun(run, from, secrets));
  };
  const item = (label: string, from: RerunFrom): MenuItem => ({
    label,
    onSelect: () => (withheld.length > 0 ? setWaiting(from) : void start(from).catch(notifyFailure)),
  });
  const items = [item(t('fromStart'), {})];
  if (subjectOf(run).kind === 'pipeline') {
    if (run.status !== 'Succeeded') items.push(item(t('fromFailure'), { startFromFailure: 'true' }));
    if (activity) items.push(item(t('fromActivity', { name: activity }), { startActivityName: activity }));
  }
  return (
    <>
      <Menu label={t('rerun')} icon={<RotateCw />} items={items} />
      {waiting && (
        <ParametersDialog
          title={t('rerun')}
          note={t('secretsAgain')}
          parameters={withheld.map((name) => ({ name, type: 'securestring' }))}
          onRun={(secrets) => start(waiting, secrets)}
          onClose={() => setWaiting(undefined)}
        />
      )}
    </>
  );
}
