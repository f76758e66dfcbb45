import { Play, Square } from 'lucide-react';
import { useState } from 'react';
import { callOnSaved, rest } from '../api/client';
import { useRequest } from '../api/useCall';
import { Badge, Button, Dialog, ErrorState, notifyFailure, Select, Toolbar } from '../components';
import { hrefOf, navigate } from '../shell/router';
import { saveBeforeRun } from '../shell/saving';
import { Calendar } from './Calendar';
import { useText } from './messages';
import { type Occasion, Occasions } from './Occasions';

interface Month {
  day: string;
  today: string;
  isStarted: boolean;
  days: Record<string, Record<string, number>>;
  occasions: Occasion[];
}

/** A trigger's calendar, and its switch. `names` are those of all triggers. */
export function TriggerView({ name, names }: { name: string; names: readonly string[] }) {
  const t = useText();
  const [day, setDay] = useState<string>();
  const [windowsDue, setWindowsDue] = useState(0);
  const ask = (signal: AbortSignal) => callOnSaved<Month>('monitor/calendar', { name, day }, signal);
  const { data, error, reload } = useRequest(`${name} ${day}`, ask, { every: 1500 });
  const act = (path: string) =>
    rest('POST', `/triggers/${encodeURIComponent(name)}/${path}`).then(reload, notifyFailure);

  const start = async () => {
    if (!(await saveBeforeRun())) return;
    const { windowsDue: due } = await callOnSaved<{ windowsDue: number }>('monitor/windowsDue', { name });
    if (due > 0) setWindowsDue(due);
    else await act('start');
  };
  const confirm = () => {
    setWindowsDue(0);
    void act('start');
  };

  return (
    <>
      <Toolbar>
        <Select
          aria-label={t('trigger')}
          value={name}
          options={names.map((value) => ({ value }))}
          onChange={(next) => navigate(['monitor', 'triggers', next])}
        />
        <span role="status">
          {data && (
            <Badge tone={data.isStarted ? 'success' : 'neutral'}>{t(data.isStarted ? 'isStarted' : 'isStopped')}</Badge>
          )}
        </span>
        <span className="spacer" />
        <a href={hrefOf(['trigger', name])}>{t('openTrigger')}</a>
        {data?.isStarted ? (
          <Button icon={<Square />} onClick={() => void act('stop')}>
            {t('stop')}
          </Button>
        ) : (
          <Button variant="primary" icon={<Play />} onClick={() => void start().catch(notifyFailure)}>
            {t('start')}
          </Button>
        )}
      </Toolbar>
      {error && <ErrorState error={error} onRetry={reload} />}
      {data && (
        <div className="trigger-month">
          <Calendar day={data.day} today={data.today} counts={data.days} onDay={setDay} />
          <Occasions
            day={data.day}
            occasions={data.occasions}
            onAct={(id, action) => void act(`triggerRuns/${id}/${action}`)}
          />
        </div>
      )}
      {windowsDue > 0 && (
        <Dialog
          title={t('startTrigger', { name })}
          onClose={() => setWindowsDue(0)}
          onSubmit={confirm}
          actions={
            <Button type="submit" variant="primary">
              {t('start')}
            </Button>
          }
        >
          <p>{t('windowsDue', { count: windowsDue })}</p>
          <p className="muted">{t('startHelp')}</p>
        </Dialog>
      )}
    </>
  );
}
