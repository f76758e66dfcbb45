import { use } from 'react';
import { Badge, type FieldProps, QuotedText, type Tone } from '../../components';
import { EditingContext } from '../editing';
import { useText } from '../messages';
import { type Connection, useConnections } from '../model';

const tones: Partial<Record<Connection['state'], Tone>> = {
  standIn: 'accent',
  path: 'info',
  address: 'warning',
  defined: 'warning',
};

/** What stands for a connection on this machine. The page only shows it: binding is done outside. */
export function BindingField({ label }: FieldProps) {
  const t = useText();
  const name = use(EditingContext)?.document.name;
  const connection = useConnections().data?.find((each) => each.name === name);
  if (!connection) return <div className="binding wide" />;
  const { state, place, exists, problem } = connection;
  return (
    <section className="binding wide" aria-label={label}>
      <h2>{label}</h2>
      <div className="row">
        <Badge tone={tones[state]}>{t(state)}</Badge>
        {place && <code className="truncate">{place}</code>}
        {exists === false && <span className="muted">{t('notThereYet')}</span>}
      </div>
      <p className="muted">
        <QuotedText text={problem ?? t(`${state}Note`, { name: connection.name })} />
      </p>
    </section>
  );
}
