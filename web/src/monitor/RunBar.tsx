import type { ReactNode } from 'react';
import { QuotedText } from '../components';
import { useFormat } from '../i18n';
import { hrefOf } from '../shell/router';
import { useText } from './messages';
import { CancelButton } from './RunActions';
import { millisecondsOf, type Run } from './runs';
import { StatusBadge } from './Status';

/** One line about a run that was started from an editor. `children` are further buttons. */
export function RunBar({ run, children }: { run: Run; children?: ReactNode }) {
  const t = useText();
  const format = useFormat();
  return (
    <div className="run-bar" role="group" aria-label={t('lastRun')}>
      <span role="status">
        <StatusBadge status={run.status} />
      </span>
      <span className="figure">{format.duration(millisecondsOf(run.runStart, run.runEnd))}</span>
      <span className="spacer truncate muted" title={run.message}>
        <QuotedText text={run.message} />
      </span>
      <a href={hrefOf(['monitor', 'runs', run.runId])}>{t('openInMonitor')}</a>
      <CancelButton run={run} />
      {children}
    </div>
  );
}
