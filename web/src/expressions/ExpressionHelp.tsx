import { QuotedText, TypeIcon } from '../components';
import { useText } from './messages';
import type { SignatureHelp, Trial } from './model';

const mostOverloads = 3;

export function Signature({ help }: { help: SignatureHelp }) {
  const t = useText();
  if (help.overloads.length === 0) return null;
  return (
    <div className="expression-signature" role="note" aria-label={t('signature')}>
      {help.overloads.slice(0, mostOverloads).map(({ before, argument, after }, index) => (
        <code key={index}>
          {before}
          <mark>{argument}</mark>
          {after}
        </code>
      ))}
      {help.doc && (
        <span className="muted">
          <QuotedText text={help.doc} />
        </span>
      )}
    </div>
  );
}

/** What the expression gives on the first rows, beside what it reads. */
export function Values({ label, trial }: { label: string; trial: Trial }) {
  const t = useText();
  if (trial.type === '' && trial.rows.length === 0 && trial.note === '') return null;
  return (
    <div className="expression-values">
      {(trial.type !== '' || trial.rows.length > 0) && (
        <table aria-label={t('values', { label })}>
          <thead>
            <tr>
              {trial.inputs.map((name) => (
                <th key={name} title={name}>
                  {name}
                </th>
              ))}
              <th title={trial.type}>
                {trial.type && <TypeIcon type={trial.type} />} {t('result')} <span className="muted">{trial.type}</span>
              </th>
            </tr>
          </thead>
          <tbody>
            {trial.rows.map((cells, row) => (
              <tr key={row}>
                {cells.map((cell, column) => (
                  <td key={column} title={cell ?? undefined} data-null={cell === null || undefined}>
                    {cell ?? 'null'}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {trial.note && <p className="muted">{t(trial.note)}</p>}
    </div>
  );
}
