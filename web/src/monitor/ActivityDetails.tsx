import { json } from '@codemirror/lang-json';
import { useState } from 'react';
import { CodeEditor, EmptyState, ErrorState, type Tab, Tabs } from '../components';
import { useFormat } from '../i18n';
import { hrefOf } from '../shell/router';
import { type ActivityDetail, useActivityDetail } from './details';
import { useText } from './messages';
import { type ActivityRun, millisecondsOf } from './runs';
import { StatusBadge } from './Status';
import { StepTable } from './StepTable';

type Part = 'error' | 'steps' | 'output' | 'input';

const language = json();

function Shown({ part, detail, hasEnded }: { part: Part; detail: ActivityDetail; hasEnded: boolean }) {
  const t = useText();
  if (part === 'steps') return <StepTable detail={detail} />;
  if (part === 'error') return <pre className="failure-text">{detail.error.details || detail.error.message}</pre>;
  if (detail[part] === '') return <EmptyState title={t(hasEnded ? 'nothingRecorded' : 'recordedAtEnd')} />;
  return <CodeEditor key={part} label={t(part)} value={detail[part]} variant="page" extensions={language} />;
}

interface ActivityDetailsProps {
  runId: string;
  activity: ActivityRun;
  showsName?: boolean;
}

/** One attempt's error, steps, output and input. */
export function ActivityDetails({ runId, activity, showsName }: ActivityDetailsProps) {
  const t = useText();
  const format = useFormat();
  const { data, error, reload } = useActivityDetail(runId, activity);
  const [wanted, setWanted] = useState<Part>();
  const parts: Part[] = ['output', 'input'];
  if (data?.steps.length) parts.unshift('steps');
  if (data?.error.message) parts.unshift('error');
  const tabs = parts.map((id): Tab<Part> => ({ id, label: t(id) }));
  const part = parts.find((each) => each === wanted) ?? parts[0] ?? 'output';

  const facts = (
    <>
      {data?.childRunId && <a href={hrefOf(['monitor', 'runs', data.childRunId])}>{t('openChild')}</a>}
      {activity.rowsRead !== null && <span className="muted">{t('rowsRead', { count: activity.rowsRead })}</span>}
      {activity.rowsWritten !== null && (
        <span className="muted">{t('rowsWritten', { count: activity.rowsWritten })}</span>
      )}
      <span className="muted">{format.time(activity.started)}</span>
      <span className="figure">{format.duration(millisecondsOf(activity.started, activity.ended))}</span>
      <StatusBadge status={activity.status} />
      {showsName && <span className="panel-subject truncate">{activity.name}</span>}
    </>
  );
  return (
    <section className="fill activity-details" aria-label={activity.name}>
      <Tabs label={activity.name} tabs={tabs} selected={part} onSelect={setWanted} actions={facts}>
        {error && <ErrorState error={error} onRetry={reload} />}
        {data && <Shown part={part} detail={data} hasEnded={activity.ended !== null} />}
      </Tabs>
    </section>
  );
}
