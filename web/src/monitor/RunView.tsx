import { ArrowLeft } from 'lucide-react';
import { useMemo, useState } from 'react';
import {
  Badge,
  Banner,
  ErrorState,
  IconButton,
  QuotedText,
  SearchBox,
  Select,
  SplitPane,
  Toolbar,
} from '../components';
import { useFormat } from '../i18n';
import { hrefOf, navigate } from '../shell/router';
import { ActivityDetails } from './ActivityDetails';
import { useText } from './messages';
import { CancelButton, RerunMenu } from './RunActions';
import { type ActivityRun, millisecondsOf, type Run, subjectOf } from './runs';
import { StatusBadge, useStatusText } from './Status';
import { Timeline } from './Timeline';
import { useRunProgress } from './useRunProgress';

export function Invoker({ run: { invokedBy } }: { run: Run }) {
  const t = useText();
  if (invokedBy.pipelineRunId)
    return <a href={hrefOf(['monitor', 'runs', invokedBy.pipelineRunId])}>{invokedBy.pipelineName}</a>;
  if (invokedBy.invokedByType === 'Manual') return t('manual');
  return <a href={hrefOf(['monitor', 'triggers', invokedBy.name])}>{invokedBy.name}</a>;
}

function Facts({ run }: { run: Run }) {
  const t = useText();
  const format = useFormat();
  const facts = [
    [t('started'), format.time(run.runStart)],
    [t('time'), format.duration(millisecondsOf(run.runStart, run.runEnd))],
    [t('startedBy'), <Invoker key="" run={run} />],
    [t('runId'), <code key="">{run.runId}</code>],
    ...Object.entries(run.parameters),
  ];
  return (
    <dl className="run-facts" tabIndex={0} aria-label={t('facts')}>
      {facts.map(([name, value], index) => (
        <div key={index}>
          <dt className="truncate">{name}</dt>
          <dd className="truncate" title={typeof value === 'string' ? value : undefined}>
            {value}
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** The innermost of those that the run's message blames; or the only one. */
function mostTelling(run: Run, activities: readonly ActivityRun[]): ActivityRun | undefined {
  if (run.status !== 'Failed') return activities.length === 1 ? activities[0] : undefined;
  const failed = activities.filter(({ status }) => status === 'Failed' || status === 'TimedOut');
  return failed.findLast(({ name }) => run.message.includes(name)) ?? failed.at(-1);
}

export function RunView({ runId }: { runId: string }) {
  const t = useText();
  const statusText = useStatusText();
  const { run, activities, error } = useRunProgress(runId);
  const [number, setNumber] = useState<number>();
  const [search, setSearch] = useState('');
  const [status, setStatus] = useState('');
  const counts = useMemo(() => [...Map.groupBy(activities, (activity) => activity.status)], [activities]);
  const filter = useMemo(() => {
    const wanted = search.toLowerCase();
    const matches = (each: ActivityRun) =>
      each.name.toLowerCase().includes(wanted) && (!status || each.status === status);
    return search || status ? matches : undefined;
  }, [search, status]);
  if (!run) return error ? <ErrorState error={error} /> : null;

  const { kind, name } = subjectOf(run);
  const selected = activities.find((activity) => activity.number === number) ?? mostTelling(run, activities);
  const statuses = counts.map(([value, members]) => ({ value, label: `${statusText(value)} (${members.length})` }));
  return (
    <div className="fill">
      <header className="monitor-header">
        <IconButton label={t('allRuns')} icon={<ArrowLeft />} onClick={() => navigate(['monitor'])} />
        <h1 className="truncate">{name}</h1>
        <span role="status">
          <StatusBadge status={run.status} />
        </span>
        {run.isMocked && <Badge tone="warning">{t('mocked')}</Badge>}
        <span className="spacer" />
        {run.runGroupId !== run.runId && <a href={hrefOf(['monitor', 'runs', run.runGroupId])}>{t('firstRun')}</a>}
        <a href={hrefOf([kind, name])}>{t(kind === 'pipeline' ? 'openPipeline' : 'openFlow')}</a>
        <CancelButton run={run} />
        <RerunMenu run={run} activity={selected?.name} onStarted={(id) => navigate(['monitor', 'runs', id])} />
      </header>
      <Facts run={run} />
      {run.status === 'Failed' && (
        <Banner tone="danger">
          <span className="run-message">
            <QuotedText text={run.message} />
          </span>
        </Banner>
      )}
      <SplitPane id="run" direction="column" initialSize={260}>
        <>
          <Toolbar>
            <SearchBox label={t('findActivity')} value={search} onChange={setSearch} />
            <Select
              aria-label={t('status')}
              value={status}
              options={[{ value: '', label: t('anyStatus') }, ...statuses]}
              onChange={setStatus}
            />
            <span className="spacer" />
            <span className="muted">{t('activityCount', { count: activities.length })}</span>
          </Toolbar>
          <Timeline
            run={run}
            activities={activities}
            filter={filter}
            selected={selected}
            onSelect={(next) => setNumber(next.number)}
          />
        </>
        {selected && <ActivityDetails runId={run.runId} activity={selected} showsName />}
      </SplitPane>
    </div>
  );
}
