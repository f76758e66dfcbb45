import { ErrorState } from '../components';
import { useActivityDetail } from './details';
import { RunBar } from './RunBar';
import { StepTable } from './StepTable';
import { useRunProgress } from './useRunProgress';

/** A run of a data flow, live, and then its error or the rows and time of each step. */
export function RunSummary({ runId }: { runId: string }) {
  const { run, activities, error } = useRunProgress(runId);
  const detail = useActivityDetail(runId, activities.at(-1)).data;
  if (!run) return error ? <ErrorState error={error} /> : null;
  return (
    <div className="run-summary fill">
      <RunBar run={run} />
      <div className="scrolls" tabIndex={0}>
        {run.status === 'Failed' && detail && <pre className="failure-text">{detail.error.details}</pre>}
        {detail && detail.steps.length > 0 && <StepTable detail={detail} />}
      </div>
    </div>
  );
}
