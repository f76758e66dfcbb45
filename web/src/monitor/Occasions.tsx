import { Ban, RotateCw } from 'lucide-react';
import { EmptyState, IconButton } from '../components';
import { useLanguage } from '../i18n';
import { hrefOf } from '../shell/router';
import { useText } from './messages';
import { StatusBadge } from './Status';

/** A window, or a time at which a trigger has fired or will. */
export interface Occasion {
  time: string;
  end: string | null;
  status: string;
  triggerRunId?: string | null;
  message?: string | null;
  /** The id of each pipeline's run, by its name. */
  pipelines?: Record<string, string> | null;
}

interface OccasionsProps {
  day: string;
  occasions: readonly Occasion[];
  onAct: (triggerRunId: string, action: 'rerun' | 'cancel') => void;
}

/** The end of a window is given with its date if that is not the same day or the midnight after it. */
function timesOf({ time, end }: Occasion): string {
  const clock = (instant: string) => instant.slice(11, 16);
  if (end === null) return time.slice(11, 19);
  const midnight = Date.parse(time.slice(0, 10)) + 86_400_000;
  const last =
    Date.parse(end) === midnight
      ? '24:00'
      : Date.parse(end) < midnight
        ? clock(end)
        : `${end.slice(5, 10)} ${clock(end)}`;
  return `${clock(time)} – ${last}`;
}

export function Occasions({ day, occasions, onAct }: OccasionsProps) {
  const t = useText();
  const title = new Date(day).toLocaleDateString(useLanguage(), { dateStyle: 'long', timeZone: 'UTC' });
  return (
    <section className="occasions" aria-label={title}>
      <h2>{title}</h2>
      {occasions.length === 0 && <EmptyState title={t('nothingThatDay')} />}
      <ul className="scrolls" tabIndex={0} aria-label={title}>
        {occasions.map((occasion, index) => {
          const { status, end, triggerRunId, message, pipelines } = occasion;
          const action = status === 'Running' ? 'cancel' : 'rerun';
          return (
            <li key={index}>
              <div className="row">
                <span className="figure">{timesOf(occasion)}</span>
                <span className="spacer" />
                <StatusBadge status={status} />
                {end !== null && triggerRunId && (
                  <IconButton
                    label={t(`${action}Window`)}
                    icon={action === 'cancel' ? <Ban /> : <RotateCw />}
                    onClick={() => onAct(triggerRunId, action)}
                  />
                )}
              </div>
              {Object.entries(pipelines ?? {}).map(([name, runId]) => (
                <a key={name} className="truncate" href={hrefOf(['monitor', 'runs', runId])}>
                  {name}
                </a>
              ))}
              {message && (
                <span className="run-message muted" title={message}>
                  {message}
                </span>
              )}
            </li>
          );
        })}
      </ul>
    </section>
  );
}
