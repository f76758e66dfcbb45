import { Banner, QuotedText } from '../components';
import { useFormat } from '../i18n';
import type { ActivityDetail } from './details';
import { useText } from './messages';

/** The rows that each step of a data flow gave, and the time that it took, below its warnings. */
export function StepTable({ detail: { steps, nullColumns, warnings } }: { detail: ActivityDetail }) {
  const t = useText();
  const format = useFormat();
  const longest = Math.max(...steps.map(({ seconds }) => seconds), Number.MIN_VALUE);
  return (
    <>
      {[...nullColumns.map((loss) => t('becameNull', loss)), ...warnings].map((text, index) => (
        <Banner key={index} tone="warning">
          <QuotedText text={text} />
        </Banner>
      ))}
      <table className="table step-table" aria-label={t('steps')}>
        <thead>
          <tr>
            <th>{t('step')}</th>
            <th className="figure">{t('rows')}</th>
            <th className="figure" title={t('stepTimeHelp')}>
              {t('time')}
            </th>
            <td />
          </tr>
        </thead>
        <tbody>
          {steps.map(({ name, rows, seconds }) => (
            <tr key={name}>
              <td className="truncate">{name}</td>
              <td className="figure">{format.number(rows)}</td>
              <td className="figure">
                {seconds < 0.001 ? `< ${format.duration(1)}` : format.duration(seconds * 1000)}
              </td>
              <td>
                <div className="share" style={{ width: `${(100 * seconds) / longest}%` }} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
