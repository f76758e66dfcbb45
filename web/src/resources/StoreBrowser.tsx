import { ChevronRight, File, Folder, FolderOpen, Table2 } from 'lucide-react';
import { Fragment, type ReactNode, useEffect, useState } from 'react';
import { useCall } from '../api/useCall';
import { EmptyState, ErrorState, SearchBox, Spinner } from '../components';
import { useFormat } from '../i18n';
import { useText } from './messages';
import type { Connection } from './model';

/** A place in a store. A folder starts with its container. */
export interface Place {
  folder: string;
  file: string;
  schema: string;
  table: string;
  relativeUrl: string;
  /** What the file's name says of it. */
  format?: string;
}

export const nowhere: Place = { folder: '', file: '', schema: '', table: '', relativeUrl: '' };

interface Listing {
  folders?: string[];
  files?: { name: string; size: number; format: string }[];
  tables?: { schema: string; table: string }[];
  leftOut: number;
}

/** How a call names a connection, which may have no definition yet. */
export const serviceOf = ({ name, type, isNew }: Connection) => ({ service: name, newType: isNew ? type : undefined });

interface EntryProps {
  icon: ReactNode;
  name: string;
  detail?: string;
  isChosen?: boolean;
  onClick: () => void;
}

function Entry({ icon, name, detail, isChosen, onClick }: EntryProps) {
  return (
    <li>
      <button type="button" className="store-entry" aria-description={detail} aria-pressed={isChosen} onClick={onClick}>
        {icon}
        <span className="truncate spacer">{name}</span>
        <span className="muted" aria-hidden>
          {detail}
        </span>
      </button>
    </li>
  );
}

interface StoreBrowserProps {
  connection: Connection;
  place: Place;
  onChange: (place: Place) => void;
  /** Told the format of the files in each folder that has any. */
  onFormat?: (format: string) => void;
}

/** The folders and files of a store, or the tables of a database. */
export function StoreBrowser({ connection, place, onChange, onFormat }: StoreBrowserProps) {
  const t = useText();
  const format = useFormat();
  const [search, setSearch] = useState('');
  const question = { ...serviceOf(connection), path: place.folder, search };
  const { data, error, isLoading, reload } = useCall<Listing>('resources/browse', question, { delay: 60 });
  const { folders = [], files = [], tables = [], leftOut = 0 } = data ?? {};
  const usualFormat = files.find((file) => file.format)?.format;
  useEffect(() => {
    if (usualFormat) onFormat?.(usualFormat);
  }, [usualFormat, onFormat]);
  const parts = place.folder.split('/').filter(Boolean);
  const go = (path: string[]) => {
    setSearch('');
    onChange({ ...place, folder: path.join('/'), file: '' });
  };

  return (
    <div className="store-browser fill">
      <div className="store-path">
        <nav className="crumbs" aria-label={t('folder')}>
          {[connection.name, ...parts].map((part, depth) => (
            <Fragment key={depth}>
              {depth > 0 && <ChevronRight />}
              <button type="button" className="truncate" onClick={() => go(parts.slice(0, depth))}>
                {part}
              </button>
            </Fragment>
          ))}
        </nav>
        {isLoading && <Spinner />}
        <SearchBox label={t('search')} value={search} onChange={setSearch} />
      </div>
      {error && <ErrorState title={t('cannotBrowse')} error={error} onRetry={reload} />}
      {data && folders.length + files.length + tables.length === 0 && (
        <EmptyState icon={<FolderOpen />} title={t('nothingHere')}>
          {t(data.tables ? 'typeTable' : 'typeFolder')}
        </EmptyState>
      )}
      <ul className="store-entries" aria-label={t('contents')} inert={isLoading}>
        {folders.map((name) => (
          <Entry key={`${name}/`} icon={<Folder />} name={name} onClick={() => go([...parts, name])} />
        ))}
        {files.map((file) => (
          <Entry
            key={file.name}
            icon={<File />}
            name={file.name}
            detail={format.bytes(file.size)}
            isChosen={file.name === place.file}
            onClick={() =>
              onChange({
                ...place,
                file: file.name === place.file ? '' : file.name,
                format: file.format || place.format,
              })
            }
          />
        ))}
        {tables.map((table, index) => (
          <Entry
            key={index}
            icon={<Table2 />}
            name={table.table}
            detail={table.schema}
            isChosen={table.table === place.table && table.schema === place.schema}
            onClick={() => onChange({ ...place, ...table })}
          />
        ))}
        {leftOut > 0 && <li className="store-entry muted">{t('leftOut', { count: leftOut })}</li>}
      </ul>
    </div>
  );
}
