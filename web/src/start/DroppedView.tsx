import { Download, FileText, GitFork, X } from 'lucide-react';
import { useState } from 'react';
import { callOnSaved } from '../api/client';
import { download } from '../api/transfers';
import type { Diagnostic } from '../api/types';
import { type Answer, useRequest } from '../api/useCall';
import { useTask } from '../api/useTask';
import {
  Banner,
  Button,
  DataGrid,
  DiagnosticList,
  EmptyState,
  ErrorState,
  IconButton,
  notify,
  Spinner,
  Toolbar,
} from '../components';
import { useFormat } from '../i18n';
import { useFactory } from '../shell/factory';
import { discardDropped, type DroppedFile, stemOf, updateDropped } from './dropped';
import { useText } from './messages';
import type { DroppedTable, OutputFormat } from './model';
import { ReadingChoices } from './ReadingChoices';
import { outputFormats, SaveFlowDialog } from './SaveFlowDialog';

/** The server names the file by where it keeps it. */
const about = (file: DroppedFile, diagnostic: Diagnostic) => ({ ...diagnostic, file: diagnostic.file && file.name });

function Rows({ file, answer }: { file: DroppedFile; answer: Answer<DroppedTable> }) {
  const t = useText();
  const { data: table, error, isLoading, isCancelled } = answer;
  if (file.failure) return <ErrorState error={file.failure} />;
  if (file.id === undefined) {
    return (
      <EmptyState title={t('sending')}>
        <progress aria-label={t('sending')} value={file.sent} />
      </EmptyState>
    );
  }
  if (isCancelled)
    return <EmptyState title={t('stopped')} actions={<Button onClick={answer.reload}>{t('retry')}</Button>} />;
  if (isLoading)
    return (
      <EmptyState
        icon={<Spinner />}
        title={t('reading')}
        actions={<Button onClick={answer.cancel}>{t('stop')}</Button>}
      />
    );
  if (!table) return error && <ErrorState title={t('unreadable')} error={about(file, error)} />;
  return (
    <>
      {table.hasOtherFormats && <Banner>{t('otherFormats')}</Banner>}
      <DiagnosticList diagnostics={table.warnings.map((warning) => about(file, warning))} />
      <DataGrid
        label={t('rows')}
        columns={table.columns}
        rowCount={table.rows}
        cell={(row, column) => table.columns[column]?.values[row]}
      />
    </>
  );
}

export function DroppedView({ file }: { file: DroppedFile }) {
  const t = useText();
  const formats = useFormat();
  const isReadOnly = useFactory((state) => state.listing?.isReadOnly);
  const [isSaving, setSaving] = useState(false);
  const writing = useTask();
  const { id, choices } = file;
  const answer = useRequest(id === undefined ? null : JSON.stringify([id, choices]), async (signal) => {
    const table = await callOnSaved<DroppedTable>('dropped/table', { id, choices }, signal);
    if (choices.record === undefined) updateDropped({ outline: table });
    return table;
  });
  const table = answer.isLoading || answer.isCancelled ? undefined : answer.data;

  const downloadAs = (format: OutputFormat) =>
    writing.start(async (signal) => {
      const name = `${stemOf(file.name)}.${format}`;
      const written = await callOnSaved<{ id: string; rows: number }>(
        'dropped/download',
        { id, choices, name },
        signal,
      );
      download(written.id);
      notify(t('written', { name, count: written.rows }));
    });

  return (
    <>
      <header className="dropped-header">
        <FileText className="muted" />
        <h1 className="truncate">{file.name}</h1>
        <span className="muted spacer">{formats.bytes(file.size)}</span>
        {writing.isRunning ? (
          <span className="row" role="status">
            <Spinner />
            {t('writing')}
            <Button onClick={writing.stop}>{t('stop')}</Button>
          </span>
        ) : (
          outputFormats.map((format) => (
            <Button key={format} icon={<Download />} disabled={!table} onClick={() => downloadAs(format)}>
              {t('download', { format: t(format) })}
            </Button>
          ))
        )}
        {!isReadOnly && (
          <Button variant="primary" icon={<GitFork />} disabled={!table} onClick={() => setSaving(true)}>
            {t('saveFlow')}
          </Button>
        )}
        <IconButton label={t('close')} icon={<X />} onClick={discardDropped} />
      </header>
      {id !== undefined && (
        <Toolbar>
          <ReadingChoices file={file} table={table} />
          <span className="spacer" />
          <span className="muted" role="status">
            {table && t(table.hasMore ? 'firstRows' : 'allRows', { rows: table.rows, columns: table.columns.length })}
          </span>
        </Toolbar>
      )}
      {writing.failure && (
        <div role="alert">
          <DiagnosticList diagnostics={[about(file, writing.failure)]} />
        </div>
      )}
      <Rows file={file} answer={answer} />
      {isSaving && <SaveFlowDialog file={file} onClose={() => setSaving(false)} />}
    </>
  );
}
