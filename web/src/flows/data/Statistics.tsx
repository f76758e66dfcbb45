import { X } from 'lucide-react';
import { IconButton } from '../../components';
import { useFormat } from '../../i18n';
import { useText } from '../messages';
import type { ColumnStatistics } from '../model';

const percent = (part: number, whole: number) => `${(100 * part) / Math.max(whole, 1)}%`;

function Histogram({ bars }: Pick<ColumnStatistics, 'bars'>) {
  const tallest = Math.max(...bars.map(({ count }) => count));
  return (
    <div className="histogram" aria-hidden>
      {bars.map(({ label, count }, index) => (
        <span
          key={index}
          title={count > 0 ? `${label}: ${count}` : undefined}
          data-empty={count === 0}
          style={{ height: percent(count, tallest) }}
        />
      ))}
    </div>
  );
}

/** For a column's header: a histogram, or else the shares of the commonest values; and the share of nulls. */
export function SmallBars({ statistics, rows }: { statistics: ColumnStatistics | undefined; rows: number }) {
  if (!statistics) return null;
  const { bars, nulls, isHistogram } = statistics;
  return (
    <div className="small-bars" aria-hidden>
      {isHistogram ? (
        <Histogram bars={bars} />
      ) : (
        <div className="shares">
          {bars.map(({ label, count }, index) => (
            <span key={index} title={`${label}: ${count}`} style={{ width: percent(count, rows) }} />
          ))}
        </div>
      )}
      <div className="null-share" style={{ width: percent(nulls, rows) }} />
    </div>
  );
}

interface StatisticsCardProps {
  column: string;
  statistics: ColumnStatistics;
  rows: number;
  onClose: () => void;
}

export function StatisticsCard({ column, statistics, rows, onClose }: StatisticsCardProps) {
  const t = useText();
  const format = useFormat();
  const { nulls, distinct, least, greatest, mean, bars, isHistogram } = statistics;
  const figures = [
    [t('nulls'), `${format.number(nulls)} / ${format.number(rows)}`],
    [t('distinct'), distinct === undefined ? undefined : format.number(distinct)],
    [t('least'), least],
    [t('greatest'), greatest],
    [t('mean'), typeof mean === 'number' ? format.number(mean) : undefined],
  ].filter(([, figure]) => figure !== undefined);
  return (
    <section className="statistics-card" aria-label={t('statisticsOf', { column })}>
      <h2 className="truncate">{column}</h2>
      <IconButton label={t('close')} icon={<X />} onClick={onClose} />
      <dl>
        {figures.map(([name, figure]) => (
          <div key={name}>
            <dt className="muted">{name}</dt>
            <dd className="truncate" title={figure}>
              {figure}
            </dd>
          </div>
        ))}
      </dl>
      {isHistogram ? (
        <Histogram bars={bars} />
      ) : (
        <ol>
          {bars.map(({ label, count }, index) => (
            <li key={index} style={{ backgroundSize: `${percent(count, rows)} 100%` }}>
              <span className="truncate">{label || t('emptyText')}</span>
              {format.number(count)}
            </li>
          ))}
        </ol>
      )}
    </section>
  );
}
