import { Activity, ChevronLeft, ChevronRight } from 'lucide-react';
import { useState } from 'react';
import { rest } from '../api/client';
import { useRequest } from '../api/useCall';
import { Badge, EmptyState, ErrorState, IconButton, Select, Toolbar } from '../components';
import { useFormat } from '../i18n';
import { useResources } from '../shell/factory';
import { hrefOf, navigate, useRoute } from '../shell/router';
import { useText } from './messages';
import { historyNameOfFlow, learnServerClock, millisecondsOf, type Run, subjectOf } from './runs';
import { Invoker } from './RunView';
import { StatusBadge, useStatusText } from './Status';

interface Page {
  value: Run[];
  continuationToken?: string;
}

const statuses = ['InProgress', 'Queued', 'Succeeded', 'Failed', 'Cancelled'];

function RunRow({ run }: { run: Run }) {
  const t = useText();
  const format = useFormat();
  const { kind, name } = subjectOf(run);
  const parameters = Object.entries(run.parameters).map((pair) => pair.join(' = '));
  const note = run.status === 'Failed' ? run.message : parameters.join(', ');
  return (
    <tr>
      <td>
        <StatusBadge status={run.status} />
      </td>
      <td>
        <div className="row">
          <a className="truncate" href={hrefOf(['monitor', 'runs', run.runId])}>
            {name}
          </a>
          {kind === 'dataflow' && <Badge>{t('dataFlow')}</Badge>}
          {run.runGroupId !== run.runId && <Badge>{t('rerun')}</Badge>}
        </div>
      </td>
      <td>{format.time(run.runStart)}</td>
      <td className="figure">{format.duration(millisecondsOf(run.runStart, run.runEnd))}</td>
      <td className="truncate">
        <Invoker run={run} />
      </td>
      <td className="truncate muted" title={note}>
        {note}
      </td>
    </tr>
  );
}

/** The history, newest first, a page at a time. */
export function RunList() {
  const t = useText();
  const statusText = useStatusText();
  const { query } = useRoute();
  const [tokens, setTokens] = useState<string[]>([]);
  const subjects = [
    ...useResources('pipeline').map(({ name }) => ({ value: name })),
    ...useResources('dataflow').map(({ name }) => ({
      value: historyNameOfFlow(name),
      label: `${name} (${t('dataFlow')})`,
    })),
  ];
  const filters = Object.entries({ PipelineName: query.of, Status: query.status })
    .filter(([, value]) => value)
    .map(([operand, value]) => ({ operand, operator: 'Equals', values: [value] }));
  const question = { filters, orderBy: [{ orderBy: 'RunNumber', order: 'DESC' }], continuationToken: tokens.at(-1) };
  const { data, error, reload } = useRequest(
    JSON.stringify(question),
    (signal) => learnServerClock().then(() => rest<Page>('POST', '/queryPipelineRuns', question, signal)),
    { every: 1500 },
  );
  const narrow = (key: string) => (value: string) => {
    setTokens([]);
    navigate(['monitor'], { ...query, [key]: value || undefined }, { replace: true });
  };
  const older = data?.continuationToken;

  return (
    <>
      <Toolbar>
        <Select
          aria-label={t('subject')}
          value={query.of ?? ''}
          options={[{ value: '', label: t('anySubject') }, ...subjects]}
          onChange={narrow('of')}
        />
        <Select
          aria-label={t('status')}
          value={query.status ?? ''}
          options={[
            { value: '', label: t('anyStatus') },
            ...statuses.map((value) => ({ value, label: statusText(value) })),
          ]}
          onChange={narrow('status')}
        />
        <span className="spacer" />
        <span className="muted">{t('page', { number: tokens.length + 1 })}</span>
        <IconButton
          label={t('newer')}
          icon={<ChevronLeft />}
          disabled={tokens.length === 0}
          onClick={() => setTokens(tokens.slice(0, -1))}
        />
        <IconButton
          label={t('older')}
          icon={<ChevronRight />}
          disabled={older === undefined || older === tokens.at(-1)}
          onClick={() => setTokens([...tokens, older ?? ''])}
        />
      </Toolbar>
      {error && <ErrorState error={error} onRetry={reload} />}
      {data?.value.length === 0 && (
        <EmptyState icon={<Activity />} title={t(filters.length > 0 ? 'noSuchRuns' : 'noRuns')}>
          {filters.length === 0 && t('noRunsHelp')}
        </EmptyState>
      )}
      {data && data.value.length > 0 && (
        <div className="scrolls">
          <table className="table run-table" aria-label={t('runs')}>
            <thead>
              <tr>
                <th>{t('status')}</th>
                <th>{t('subject')}</th>
                <th>{t('started')}</th>
                <th className="figure">{t('time')}</th>
                <th>{t('startedBy')}</th>
                <th>{t('details')}</th>
              </tr>
            </thead>
            <tbody>
              {data.value.map((run) => (
                <RunRow key={run.runId} run={run} />
              ))}
            </tbody>
          </table>
        </div>
      )}
    </>
  );
}
