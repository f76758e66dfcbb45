import { ChevronLeft, ChevronRight } from 'lucide-react';
import { Button, IconButton } from '../components';
import { useLanguage } from '../i18n';
import { useText } from './messages';
import { StatusIcon, toneOf, useStatusText } from './Status';

interface CalendarProps {
  /** Days are written `2024-03-09`, and are those of UTC. */
  day: string;
  today: string;
  /** By day, how many there are of each status. */
  counts: Record<string, Record<string, number> | undefined>;
  onDay: (day: string) => void;
}

/** The first that a day has gives it its colour. */
const urgency = ['Failed', 'Running', 'Cancelled', 'Due', 'Succeeded'];

const textOf = (date: Date) => date.toISOString().slice(0, 10);

export function Calendar({ day, today, counts, onDay }: CalendarProps) {
  const t = useText();
  const language = useLanguage();
  const statusText = useStatusText();
  const chosen = new Date(day);
  const dateOf = (dayOfMonth: number, months = 0) =>
    new Date(Date.UTC(chosen.getUTCFullYear(), chosen.getUTCMonth() + months, dayOfMonth));
  const spelt = (date: Date, parts: Intl.DateTimeFormatOptions) =>
    date.toLocaleDateString(language, { ...parts, timeZone: 'UTC' });
  const firstWeekday = dateOf(1).getUTCDay();
  const dates = Array.from({ length: dateOf(0, 1).getUTCDate() }, (_, index) => dateOf(index + 1));

  return (
    <section className="calendar" aria-label={t('calendar')}>
      <div className="row">
        <h2>{spelt(chosen, { year: 'numeric', month: 'long' })}</h2>
        <span className="muted spacer">UTC</span>
        <IconButton label={t('previousMonth')} icon={<ChevronLeft />} onClick={() => onDay(textOf(dateOf(1, -1)))} />
        <Button onClick={() => onDay(today)}>{t('today')}</Button>
        <IconButton label={t('nextMonth')} icon={<ChevronRight />} onClick={() => onDay(textOf(dateOf(1, 1)))} />
      </div>
      <div className="calendar-days">
        {Array.from({ length: 7 }, (_, weekday) => (
          <span key={weekday} className="muted" aria-hidden>
            {spelt(dateOf(1 - firstWeekday + weekday), { weekday: 'short' })}
          </span>
        ))}
        {dates.map((date, index) => {
          const own = counts[textOf(date)] ?? {};
          const statuses = Object.entries(own);
          const worst = urgency.find((status) => status in own);
          const summary = statuses.map(([status, count]) => `${statusText(status)} ${count}`);
          return (
            <button
              key={index}
              type="button"
              style={index === 0 ? { gridColumnStart: firstWeekday + 1 } : undefined}
              data-tone={worst && toneOf(worst)}
              aria-pressed={textOf(date) === day}
              aria-current={textOf(date) === today ? 'date' : undefined}
              onClick={() => onDay(textOf(date))}
            >
              <span className="visually-hidden">
                {[spelt(date, { month: 'long', day: 'numeric' }), ...summary].join(', ')}
              </span>
              <span className="calendar-number" aria-hidden>
                {index + 1}
              </span>
              <span className="calendar-counts" aria-hidden>
                {statuses.map(([status, count]) => (
                  <span key={status} title={statusText(status)}>
                    <StatusIcon status={status} />
                    {count}
                  </span>
                ))}
              </span>
            </button>
          );
        })}
      </div>
    </section>
  );
}
