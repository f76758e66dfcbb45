import { Table2 } from 'lucide-react';
import { useCallback, useState } from 'react';
import { asObject, asText, getAt } from '../api/json';
import { useCall } from '../api/useCall';
import { DataGrid, EmptyState, ErrorState, Spinner, TextInput, Toolbar } from '../components';
import type { Preview } from '../flows/model';
import type { OpenDocument } from '../shell/documents';
import { useText } from './messages';

/** A dataset's first rows, for values of its parameters that are typed here and not saved. */
export function DatasetRows({ dataset }: { dataset: OpenDocument }) {
  const t = useText();
  const [values, setValues] = useState(new Map<string, string>());
  const declared = Object.entries(asObject(getAt(dataset.properties, ['parameters'])));
  const parameters = Object.fromEntries([...values].filter(([, value]) => value !== ''));
  const lacksValue = declared.some(([name, each]) => !values.has(name) && getAt(each, ['defaultValue']) === undefined);
  const question = { name: dataset.name, parameters };
  const { data, error, reload } = useCall<Preview>(lacksValue ? null : 'resources/preview', question, { delay: 200 });
  const cell = useCallback((row: number, column: number) => data?.cells[column]?.[row], [data]);
  const failure = error ?? data?.problem;

  return (
    <>
      {declared.length > 0 && (
        <Toolbar label={t('parametersOf', { name: dataset.name })}>
          {declared.map(([name, declaration]) => (
            <label key={name} className="row">
              {name}
              <TextInput
                className="dataset-values"
                value={values.get(name) ?? ''}
                placeholder={asText(getAt(declaration, ['defaultValue']))}
                onChange={(text) => setValues(new Map(values).set(name, text))}
              />
            </label>
          ))}
        </Toolbar>
      )}
      {lacksValue ? (
        <EmptyState icon={<Table2 />} title={t('needsValues')} />
      ) : failure ? (
        <ErrorState title={t('cannotRead')} error={failure} onRetry={reload} />
      ) : data ? (
        <>
          <DataGrid label={t('preview')} columns={data.columns} rowCount={data.rows} cell={cell} />
          <p className="dataset-rows-note muted">
            {t(data.hasMore || data.isSample ? 'firstRows' : 'allRows', { count: data.rows })}
          </p>
        </>
      ) : (
        <EmptyState icon={<Spinner />} title={t('reading')} />
      )}
    </>
  );
}
