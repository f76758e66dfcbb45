import { CircleAlert, Copy, Ellipsis, Pencil, Redo2, RotateCcw, Trash2, TriangleAlert, Undo2 } from 'lucide-react';
import type { Ref } from 'react';
import type { Diagnostic, ResourceRef } from '../api/types';
import { useCall } from '../api/useCall';
import { Badge, Button, DiagnosticList, IconButton, Menu, Popover, Segmented } from '../components';
import { discardEdits, isUnsaved, keyOf, redo, undo, useDocuments } from './documents';
import { KindIcon } from './kinds';
import { useText } from './messages';
import { askAbout } from './ResourceDialogs';
import { saveAndTell } from './shortcuts';

export type DocumentMode = 'design' | 'json';

/** What `millrace check` says of the document as it now is. */
function Problems({ kind, name }: ResourceRef) {
  const t = useText();
  const { data } = useCall<{ diagnostics: Diagnostic[] }>('documents/check', { kind, name }, { delay: 600 });
  const diagnostics = data?.diagnostics ?? [];
  if (diagnostics.length === 0) return null;
  const hasError = diagnostics.some(({ severity }) => severity === 'error');
  return (
    <Popover
      label={t('problems', { count: diagnostics.length })}
      variant="quiet"
      icon={hasError ? <CircleAlert color="var(--danger)" /> : <TriangleAlert color="var(--warning)" />}
    >
      {() => <DiagnosticList diagnostics={diagnostics} />}
    </Popover>
  );
}

interface DocumentHeaderProps {
  resource: ResourceRef;
  /** Not set if there is only the JSON. */
  mode?: DocumentMode;
  onMode: (mode: DocumentMode) => void;
  slotRef: Ref<HTMLDivElement>;
}

export function DocumentHeader({ resource, mode, onMode, slotRef }: DocumentHeaderProps) {
  const t = useText();
  const state = useDocuments((all) => all[keyOf(resource)]);
  if (!state) return null;
  const hasEdits = isUnsaved(state);
  const { isReadOnly } = state.saved;

  return (
    <header className="document-header">
      <KindIcon kind={resource.kind} />
      <h1 className="truncate">{resource.name}</h1>
      {hasEdits && <Badge tone="warning">{t('unsaved')}</Badge>}
      {isReadOnly && <Badge title={t('readOnlyHelp')}>{t('readOnly')}</Badge>}
      <span className="spacer" />
      <Problems kind={resource.kind} name={resource.name} />
      {mode && (
        <Segmented
          label={t('view')}
          value={mode}
          onChange={onMode}
          options={[
            { value: 'design', label: t('design') },
            { value: 'json', label: 'JSON' },
          ]}
        />
      )}
      {!isReadOnly && (
        <>
          <span>
            <IconButton
              label={t('undo')}
              icon={<Undo2 />}
              disabled={!state.past.length}
              onClick={() => undo(resource)}
            />
            <IconButton
              label={t('redo')}
              icon={<Redo2 />}
              disabled={!state.future.length}
              onClick={() => redo(resource)}
            />
          </span>
          <Button onClick={() => void saveAndTell(resource)}>{t('save')}</Button>
        </>
      )}
      <div ref={slotRef} className="row document-actions" />
      {!isReadOnly && (
        <Menu
          label={t('more')}
          icon={<Ellipsis />}
          isIconOnly
          items={[
            { label: t('rename'), icon: <Pencil />, onSelect: () => askAbout('rename', resource) },
            { label: t('duplicate'), icon: <Copy />, onSelect: () => askAbout('duplicate', resource) },
            { label: t('discard'), icon: <RotateCcw />, isDisabled: !hasEdits, onSelect: () => discardEdits(resource) },
            { label: t('delete'), icon: <Trash2 />, isDanger: true, onSelect: () => askAbout('delete', resource) },
          ]}
        />
      )}
    </header>
  );
}
