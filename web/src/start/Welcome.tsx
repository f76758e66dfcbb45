import { FileUp, Plus } from 'lucide-react';
import { useRef } from 'react';
import { Button } from '../components';
import { useFactory } from '../shell/factory';
import { KindIcon } from '../shell/kinds';
import { askToCreate } from '../shell/ResourceDialogs';
import { hrefOf } from '../shell/router';
import { drop } from './dropped';
import { useText } from './messages';
import { sampleFile } from './sample';

const beginnings = [
  ['dataflow', 'newFlow'],
  ['pipeline', 'newPipeline'],
  ['linkedService', 'newService'],
] as const;
const mostListed = 12;

function DropZone() {
  const t = useText();
  const chooser = useRef<HTMLInputElement>(null);
  return (
    <div className="drop-zone">
      <div className="empty-state-icon" data-tone="accent">
        <FileUp />
      </div>
      <p className="empty-state-title">{t('dropHere')}</p>
      <p className="muted">{t('formats')}</p>
      <div className="row">
        <Button variant="primary" onClick={() => chooser.current?.click()}>
          {t('choose')}
        </Button>
        <Button onClick={() => drop(sampleFile())}>{t('sample')}</Button>
      </div>
      <input
        ref={chooser}
        type="file"
        hidden
        aria-label={t('file')}
        onChange={({ target }) => target.files?.[0] && drop(target.files[0])}
      />
    </div>
  );
}

export function Welcome() {
  const t = useText();
  const listing = useFactory((state) => state.listing);
  const jobs = listing?.resources.filter(({ kind }) => kind === 'pipeline' || kind === 'dataflow') ?? [];
  return (
    <div className="welcome">
      <h1>{t('title')}</h1>
      <DropZone />
      {!listing?.isReadOnly && (
        <section>
          <h2>{t('build')}</h2>
          {listing?.resources.length === 0 && <p className="muted">{t('emptyFolder')}</p>}
          <div className="welcome-cards">
            {beginnings.map(([kind, name]) => (
              <button key={kind} type="button" className="welcome-card" onClick={() => askToCreate(kind)}>
                <span className="row">
                  <KindIcon kind={kind} />
                  <strong className="spacer">{t(name)}</strong>
                  <Plus className="muted" />
                </span>
                <span className="muted">{t(`${name}Help`)}</span>
              </button>
            ))}
          </div>
        </section>
      )}
      {jobs.length > 0 && (
        <section>
          <h2>{t('inFactory')}</h2>
          <div className="welcome-cards welcome-jobs">
            {jobs.slice(0, mostListed).map(({ kind, name }) => (
              <a key={`${kind}/${name}`} href={hrefOf([kind, name])} className="row">
                <KindIcon kind={kind} />
                <span className="truncate">{name}</span>
              </a>
            ))}
          </div>
          {jobs.length > mostListed && <p className="muted">{t('more', { count: jobs.length - mostListed })}</p>}
        </section>
      )}
    </div>
  );
}
