import './monitor.css';
import { CalendarDays } from 'lucide-react';
import { EmptyState, Segmented } from '../components';
import { useResources } from '../shell/factory';
import { navigate, useRoute } from '../shell/router';
import { useText } from './messages';
import { RunList } from './RunList';
import { RunView } from './RunView';
import { TriggerView } from './TriggerView';

function Triggers({ wanted }: { wanted: string | undefined }) {
  const t = useText();
  const names = useResources('trigger').map(({ name }) => name);
  const name = wanted ?? names[0];
  if (name !== undefined) return <TriggerView key={name} name={name} names={names} />;
  return (
    <EmptyState icon={<CalendarDays />} title={t('noTriggers')}>
      {t('noTriggersHelp')}
    </EmptyState>
  );
}

/** `monitor` lists runs, `monitor/runs/ID` shows one, and `monitor/triggers/NAME` a calendar. */
export function Monitor() {
  const t = useText();
  const [, part, name] = useRoute().path;
  const view = part === 'triggers' ? 'triggers' : 'runs';
  return (
    <div className="monitor fill">
      {view === 'runs' && name !== undefined ? (
        <RunView key={name} runId={name} />
      ) : (
        <>
          <header className="monitor-header">
            <h1>{t('monitor')}</h1>
            <Segmented
              label={t('monitor')}
              value={view}
              options={(['runs', 'triggers'] as const).map((value) => ({ value, label: t(value) }))}
              onChange={(next) => navigate(['monitor', next])}
            />
          </header>
          {view === 'runs' ? <RunList /> : <Triggers wanted={name} />}
        </>
      )}
    </div>
  );
}
