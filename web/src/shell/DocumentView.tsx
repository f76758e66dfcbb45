import { FileQuestionMark } from 'lucide-react';
import { useState } from 'react';
import { asObject } from '../api/json';
import type { ResourceRef } from '../api/types';
import { Banner, Button, EmptyState, ErrorState, JsonEditor } from '../components';
import { DocumentHeader, type DocumentMode } from './DocumentHeader';
import { keyOf, type OpenDocument, useDocument, useDocuments, useOpenFailures } from './documents';
import { ErrorBoundary } from './ErrorBoundary';
import { refreshFactory } from './factory';
import { HeaderSlot } from './HeaderActions';
import { useText } from './messages';
import { useConflict } from './saving';
import { kindViews } from './views';

function JsonView({ document }: { document: OpenDocument }) {
  const t = useText();
  return (
    <JsonEditor
      label={t('jsonOf', { name: document.name })}
      variant="page"
      value={document.properties}
      needsObject
      onChange={
        document.isReadOnly
          ? undefined
          : (value) =>
              document.edit((properties) => {
                for (const key of Object.keys(properties)) delete properties[key];
                Object.assign(properties, asObject(value));
              }, 'json')
      }
    />
  );
}

function Unopened({ resource }: { resource: ResourceRef }) {
  const t = useText();
  const failure = useOpenFailures((all) => all[keyOf(resource)]);
  if (!failure) return null;
  if (failure.code === 'unknown-resource') {
    return (
      <EmptyState icon={<FileQuestionMark />} title={t('noResource', { name: resource.name })}>
        {t('noResourceHelp')}
      </EmptyState>
    );
  }
  const error = { hint: t('unreadableHelp'), ...failure };
  return (
    <ErrorState title={t('cannotOpen', { name: resource.name })} error={error} onRetry={() => void refreshFactory()} />
  );
}

export function DocumentView({ resource }: { resource: ResourceRef }) {
  const t = useText();
  const document = useDocument(resource);
  const hasChanged = useDocuments((all) => all[keyOf(resource)]?.changed !== undefined);
  const [mode, setMode] = useState<DocumentMode>('design');
  const [slot, setSlot] = useState<HTMLElement | null>(null);
  if (!document) return <Unopened resource={resource} />;

  const { Editor } = kindViews[resource.kind];
  return (
    <>
      <DocumentHeader resource={document} mode={Editor && mode} onMode={setMode} slotRef={setSlot} />
      {hasChanged && (
        <Banner
          tone="warning"
          actions={<Button onClick={() => useConflict.setState({ of: resource })}>{t('compare')}</Button>}
        >
          {t('changedOnDisk')}
        </Banner>
      )}
      <HeaderSlot value={slot}>
        <ErrorBoundary key={mode}>
          {Editor && mode === 'design' ? <Editor document={document} /> : <JsonView document={document} />}
        </ErrorBoundary>
      </HeaderSlot>
    </>
  );
}
