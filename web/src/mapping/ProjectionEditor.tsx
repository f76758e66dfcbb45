import './mapping.css';
import { Plus } from 'lucide-react';
import { useMemo, useState } from 'react';
import { call } from '../api/client';
import { Button, DiagnosticList, EmptyState, ErrorState, notify, notifyFailure, Spinner } from '../components';
import { type ClauseEditorProps, useClause } from './clause';
import { addField, countLeaves, type DeclaredRow, fieldsAt, rowsOf } from './declaredFields';
import { ImportButton } from './ImportButton';
import { useText } from './messages';
import type { DeclaredField, Projection } from './model';
import { ProjectionRow } from './ProjectionRow';
import { toggled } from './Twisty';
import { useTask } from '../api/useTask';
import { VirtualList } from './VirtualList';

export interface ProjectionEditorProps extends ClauseEditorProps {
  /** The clause's name. By default, `output`. */
  clause?: string;
  /** Only a source has files or a table to import from. By default, true for `output`. */
  canImport?: boolean;
}

const path = 'mapping/projection';

/** Declared columns, with the fields inside them. */
export function ProjectionEditor({
  clause: name = 'output',
  canImport = name === 'output',
  ...props
}: ProjectionEditorProps) {
  const t = useText();
  // With no `fields`, the server imports them.
  const { data, error, reload, edit } = useClause<Projection, { name: string; fields?: DeclaredField[] }>(path, props);
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const [added, setAdded] = useState<string>();
  const importing = useTask();
  const rows = useMemo(() => rowsOf(data?.fields ?? [], folded), [data, folded]);
  if (error) return <ErrorState error={error} onRetry={reload} />;
  if (!data) return <Spinner />;

  const change = (recipe: (columns: DeclaredField[]) => unknown) =>
    void edit(({ fields }) => {
      recipe(fields);
      return { name, fields };
    }).catch(notifyFailure);
  const importSchema = () =>
    importing.start(async (signal) => {
      const clause = await edit({ name }, signal);
      notify(t('imported', { count: countLeaves((await call<Projection>(path, { clause }, signal)).fields) }));
    });
  const add = (outer?: DeclaredRow) => {
    const unfolded = outer && folded.has(outer.path) ? toggled(folded, outer.path) : folded;
    change((columns) => addField(fieldsAt(columns, outer?.address ?? []), outer ? 'field' : 'column'));
    setFolded(unfolded);
    setAdded([...(outer?.address ?? []), (outer?.field ?? data).fields.length].join());
  };
  const revealed = rows.findIndex((row) => row.address.join() === added);

  return (
    <div className="mapping" role="group" aria-label={t('projection')}>
      {importing.failure && (
        <div role="alert">
          <DiagnosticList diagnostics={[importing.failure]} />
        </div>
      )}
      <div className="mapping-pane projection" data-empty={rows.length === 0 || undefined}>
        <div className="mapping-pane-title">
          {canImport && <ImportButton task={importing} isUrged={rows.length === 0} onClick={importSchema} />}
          <Button icon={<Plus />} onClick={() => add()}>
            {t('addColumn')}
          </Button>
          <span className="spacer" />
          <Button variant="quiet" disabled={rows.length === 0} onClick={() => change((columns) => columns.splice(0))}>
            {t('clear')}
          </Button>
        </div>
        {rows.length === 0 ? (
          <EmptyState title={t(canImport ? 'noProjection' : 'noColumns')}>
            {canImport && t('noProjectionHelp')}
          </EmptyState>
        ) : (
          <>
            <div className="projection-row projection-heads" aria-hidden>
              {(['name', 'type', 'array', 'format'] as const).map((head) => (
                <span key={head}>{t(head)}</span>
              ))}
            </div>
            <VirtualList
              role="list"
              rowRole="listitem"
              aria-label={t('projection')}
              count={rows.length}
              rowHeight={32}
              revealed={revealed < 0 ? undefined : revealed}
            >
              {(index) => {
                const row = rows[index];
                return (
                  row && (
                    <ProjectionRow
                      row={row}
                      types={data.types}
                      isFolded={folded.has(row.path)}
                      onFold={() => setFolded(toggled(folded, row.path))}
                      onAddField={() => add(row)}
                      onChange={change}
                    />
                  )
                );
              }}
            </VirtualList>
          </>
        )}
      </div>
    </div>
  );
}
