import './mapping.css';
import { useEffect, useRef, useState } from 'react';
import { callOnSaved } from '../api/client';
import {
  asArray,
  asObject,
  asText,
  cloneJson,
  getAt,
  isObject,
  type Json,
  type JsonObject,
  type JsonPath,
  setAt,
} from '../api/json';
import { useRequest } from '../api/useCall';
import { Banner, DiagnosticList, JsonEditor, notifyFailure, Segmented, Select, Spinner } from '../components';
import { saveAfter } from '../shell/saving';
import { AdditionalColumns } from './AdditionalColumns';
import { CopyMappingPanes } from './CopyMappingPanes';
import type { CopyEdit, CopyMapping } from './copyModel';
import { ImportButton } from './ImportButton';
import { useText } from './messages';
import { useCopySchema } from './useCopySchema';

export interface CopyMappingEditorProps {
  pipeline: string;
  activity: JsonObject;
  /** The whole activity, with another `translator` or other `additionalColumns`. */
  onChange: (activity: JsonObject) => void;
}

const translatorPath = ['typeProperties', 'translator'];
const addedPath = ['typeProperties', 'source', 'additionalColumns'];

function fitsTheForm(translator: Json | undefined): boolean {
  if (translator === undefined || translator === null) return true;
  if (!isObject(translator) || (translator.mappings !== undefined && !Array.isArray(translator.mappings))) return false;
  return ['value', 'columnMappings', 'schemaMapping'].every((key) => translator[key] === undefined);
}

function CollectionChoice({ mapping, onEdit }: { mapping: CopyMapping; onEdit: (edit: CopyEdit) => void }) {
  const t = useText();
  const choices = mapping.fields.map((field, place) => ({ field, place, isList: field.type.endsWith('[]') }));
  // An element that is alone in today's files may repeat in tomorrow's.
  const structs = choices.filter(({ field, place, isList }) => !isList && field.end > place + 1);
  const options = [...choices.filter(({ isList }) => isList), ...structs].map(({ field, place, isList }) => ({
    value: String(place),
    label: isList ? `${field.path} [ ]` : field.path,
  }));
  return (
    <label className="row collection-choice">
      {t('collection')}
      <Select
        value={
          mapping.collection === null ? asText(mapping.translator.collectionReference) : String(mapping.collection)
        }
        options={[{ value: '', label: t('noCollection') }, ...options]}
        onChange={(place) => onEdit({ action: 'collect', field: place === '' ? undefined : Number(place) })}
      />
    </label>
  );
}

export function CopyMappingEditor({ pipeline, activity, onChange }: CopyMappingEditorProps) {
  const t = useText();
  const [view, setView] = useState<'table' | 'json'>('table');
  const imported = useCopySchema(pipeline, activity);
  const { schema } = imported;
  const translator = getAt(activity, translatorPath);
  const hasForm = fitsTheForm(translator);
  const added = asArray(getAt(activity, addedPath));

  const ask = (now: JsonObject, edit?: CopyEdit, signal?: AbortSignal) => {
    const names = asArray(getAt(now, addedPath)).map((column) => asText(getAt(column, ['name'])));
    return callOnSaved<CopyMapping>(
      'mapping/copy',
      { translator: getAt(now, translatorPath), added: names, schema, edit },
      signal,
    );
  };
  const key = hasForm ? JSON.stringify([translator, added, schema]) : null;
  const { data: mapping, error } = useRequest(key, (signal) => ask(activity, undefined, signal));

  // Edits wait their turn, and each starts from what the one before has left.
  const latest = useRef({ activity, onChange });
  const queue = useRef(Promise.resolve());
  useEffect(() => {
    latest.current = { activity, onChange };
  });
  const set = (path: JsonPath, value: Json | undefined) => {
    const next = cloneJson(latest.current.activity);
    if (path.includes('mappings') && !getAt(next, translatorPath))
      setAt(next, translatorPath, { type: 'TabularTranslator' });
    setAt(next, path, value);
    latest.current.activity = next;
    latest.current.onChange(next);
  };
  const edit = (wanted: CopyEdit) => {
    queue.current = queue.current
      .then(async () => set(translatorPath, (await ask(latest.current.activity, wanted)).translator))
      .catch(notifyFailure);
    saveAfter(queue.current);
  };
  const failure = imported.task.failure ?? error;

  return (
    <div className="mapping" role="group" aria-label={t('mapping')}>
      {hasForm ? (
        <div className="row mapping-bar">
          <ImportButton task={imported.task} isUrged={!schema} onClick={imported.start} />
          {mapping && (mapping.hasDocuments || asObject(translator).collectionReference) && (
            <CollectionChoice mapping={mapping} onEdit={edit} />
          )}
          <span className="spacer" />
          <Segmented
            label={t('view')}
            value={view}
            options={(['table', 'json'] as const).map((value) => ({ value, label: t(value) }))}
            onChange={setView}
          />
        </div>
      ) : (
        <Banner>{t('onlyJson')}</Banner>
      )}
      {failure && (
        <div role="alert">
          <DiagnosticList diagnostics={[failure]} />
        </div>
      )}
      {view === 'json' || !hasForm ? (
        <div className="mapping-pane mapping-json">
          <JsonEditor
            label={t('translator')}
            variant="page"
            value={translator}
            onChange={(value) => set(translatorPath, value)}
          />
        </div>
      ) : mapping ? (
        <CopyMappingPanes
          translator={asObject(translator)}
          mapping={mapping}
          hasSchema={schema !== undefined}
          onEdit={edit}
          onSet={(path, value) => set([...translatorPath, 'mappings', ...path], value)}
        />
      ) : (
        !error && <Spinner />
      )}
      <AdditionalColumns
        columns={added}
        sourceColumns={
          mapping?.hasDocuments === false
            ? mapping.fields.slice(0, mapping.fields.length - added.length).map((field) => field.name)
            : []
        }
        site={{ language: 'pipeline', kind: 'pipeline', name: pipeline, activity: asText(activity.name) }}
        onSet={(path, value) => set([...addedPath, ...path], value)}
      />
      {imported.dialog}
    </div>
  );
}
