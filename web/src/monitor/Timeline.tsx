import { useVirtualizer } from '@tanstack/react-virtual';
import { ChevronRight } from 'lucide-react';
import { type KeyboardEvent, useEffect, useEffectEvent, useId, useMemo, useRef, useState } from 'react';
import { Badge } from '../components';
import { useFormat } from '../i18n';
import { useText } from './messages';
import { type ActivityRun, millisecondsOf, type Run } from './runs';
import { StatusIcon, toneOf } from './Status';
import { type TimelineRow, timelineRows } from './timelineRows';

interface TimelineProps {
  run: Run;
  activities: readonly ActivityRun[];
  /** With it, the containers around an activity need not be shown. */
  filter?: (activity: ActivityRun) => boolean;
  selected: ActivityRun | undefined;
  onSelect: (activity: ActivityRun) => void;
}

const rowHeight = 28;
const marks = [0, 0.25, 0.5, 0.75];

function Cells({ row, run, onFold }: { row: TimelineRow; run: Run; onFold: () => void }) {
  const t = useText();
  const format = useFormat();
  const { activity, depth, turn, hasChildren } = row;
  const whole = Math.max(1, millisecondsOf(run.runStart, run.runEnd));
  const length = millisecondsOf(activity.started, activity.ended);
  const percent = (milliseconds: number) => `${Math.min(100, (100 * milliseconds) / whole)}%`;
  return (
    <>
      <span className="timeline-name" style={{ paddingLeft: 18 * depth }}>
        <span className="timeline-fold" onClick={onFold}>
          {hasChildren && <ChevronRight />}
        </span>
        <StatusIcon status={activity.status} isAlone />
        <span className="truncate">{activity.name}</span>
        {turn !== undefined && <span className="muted">#{turn}</span>}
        {activity.attempt > 0 && <Badge tone="warning">{t('retry', { number: activity.attempt })}</Badge>}
      </span>
      <span className="truncate muted">{activity.type}</span>
      <span className="figure">{activity.rowsWritten === null ? '' : format.number(activity.rowsWritten)}</span>
      <span className="figure">{format.duration(length)}</span>
      <span className="timeline-track" data-tone={toneOf(activity.status)}>
        {activity.isReused ? (
          <Badge>{t('reused')}</Badge>
        ) : (
          <span
            className="timeline-bar"
            style={{ left: percent(millisecondsOf(run.runStart, activity.started)), width: percent(length) }}
          />
        )}
      </span>
    </>
  );
}

/** A run's activities as a tree with a bar each. Only the rows in view are drawn. */
export function Timeline({ run, activities, filter, selected, onSelect }: TimelineProps) {
  const t = useText();
  const format = useFormat();
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(
    () =>
      filter
        ? timelineRows(activities, new Set())
            .filter(({ activity }) => filter(activity))
            .map((row) => ({ ...row, depth: 0, hasChildren: false }))
        : timelineRows(activities, folded),
    [activities, filter, folded],
  );
  const view = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
  });
  const at = rows.findIndex(({ activity }) => activity.number === selected?.number);
  const drawn = view.getVirtualItems();

  const reveal = useEffectEvent(() => at >= 0 && view.scrollToIndex(at));
  useEffect(() => void reveal(), [selected?.number]);

  const fold = ({ path }: ActivityRun, isFolded = !folded.has(path)) =>
    setFolded(new Set(isFolded ? [...folded, path] : [...folded].filter((other) => other !== path)));
  const onKeyDown = (event: KeyboardEvent) => {
    const wanted = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: Infinity }[
      event.key
    ];
    const index = Math.max(0, Math.min(wanted ?? at, rows.length - 1));
    const row = rows[index];
    if (row && wanted !== undefined) {
      event.preventDefault();
      onSelect(row.activity);
    } else if (row?.hasChildren && (event.key === 'ArrowLeft' || event.key === 'ArrowRight')) {
      fold(row.activity, event.key === 'ArrowLeft');
    }
  };

  return (
    <div className="timeline fill">
      <div className="timeline-row timeline-head" aria-hidden>
        <span>{t('activity')}</span>
        <span>{t('type')}</span>
        <span className="figure">{t('rows')}</span>
        <span className="figure">{t('time')}</span>
        <span className="timeline-scale">
          {marks.map((mark) => (
            <span key={mark}>{format.duration(mark * millisecondsOf(run.runStart, run.runEnd))}</span>
          ))}
        </span>
      </div>
      {rows.length === 0 && <p className="timeline-empty muted">{t('noActivities')}</p>}
      <div
        ref={scroller}
        className="scrolls"
        role={rows.length > 0 ? 'tree' : undefined}
        aria-label={rows.length > 0 ? t('timeline') : undefined}
        aria-activedescendant={drawn.some(({ index }) => index === at) ? `${id}-${at}` : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <div style={{ height: view.getTotalSize(), position: 'relative' }}>
          {drawn.map(({ index, start }) => {
            const row = rows[index];
            return (
              row && (
                <div
                  key={row.activity.number}
                  id={`${id}-${index}`}
                  className="timeline-row"
                  role="treeitem"
                  aria-level={row.depth + 1}
                  aria-selected={index === at}
                  aria-expanded={row.hasChildren ? !folded.has(row.activity.path) : undefined}
                  style={{ top: start }}
                  onClick={() => onSelect(row.activity)}
                >
                  <Cells row={row} run={run} onFold={() => fold(row.activity)} />
                </div>
              )
            );
          })}
        </div>
      </div>
    </div>
  );
}
