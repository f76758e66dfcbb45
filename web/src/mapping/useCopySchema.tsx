import { useState } from 'react';
import { create } from 'zustand';
import { call } from '../api/client';
import { asObject, getAt, type JsonObject } from '../api/json';
import { Button, Dialog, Labelled, TextInput } from '../components';
import type { CopyImport, CopySchema, Need } from './copyModel';
import { useText } from './messages';
import { useTask } from '../api/useTask';

/** By what each was read from. Reading all the files again whenever a form opens would be slow. */
const useSchemas = create<Record<string, CopySchema | undefined>>(() => ({}));

/** The schema of a Copy's source, and the dialog that asks for the values that an import lacks. */
export function useCopySchema(pipeline: string, activity: JsonObject) {
  const t = useText();
  const source = { ...asObject(getAt(activity, ['typeProperties', 'source'])), additionalColumns: undefined };
  const key = JSON.stringify([pipeline, activity.inputs, source]);
  const schema = useSchemas((schemas) => schemas[key]);
  const task = useTask();
  const [needs, setNeeds] = useState<Need[]>();
  const [values, setValues] = useState<Record<string, string>>({});

  const importWith = (given: Record<string, string>) => {
    setNeeds(undefined);
    task.start(async (signal) => {
      const reply = await call<CopyImport>('mapping/copySchema', { pipeline, activity, values: given }, signal);
      setNeeds(reply.needs);
      if (reply.schema) useSchemas.setState({ [key]: reply.schema });
    });
  };

  const dialog = needs && (
    <Dialog
      title={t('needsValues')}
      onClose={() => setNeeds(undefined)}
      onSubmit={() =>
        importWith(Object.fromEntries(needs.map(({ expression }) => [expression, values[expression] ?? ''])))
      }
      actions={
        <Button type="submit" variant="primary">
          {t('import')}
        </Button>
      }
    >
      <p className="muted">{t('needsValuesHelp')}</p>
      {needs.map(({ setting, expression }, index) => (
        <Labelled key={index} label={setting} help={<code>{expression}</code>}>
          <TextInput
            value={values[expression] ?? ''}
            onChange={(text) => setValues({ ...values, [expression]: text })}
          />
        </Labelled>
      ))}
    </Dialog>
  );
  return { schema, task, dialog, start: () => importWith({}) };
}
