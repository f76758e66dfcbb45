import './mapping.css';
import { DiagnosticList, Labelled, notifyFailure, Select, Spinner } from '../components';
import { type ClauseEditorProps, useClause } from './clause';
import { useText } from './messages';
import type { Unroll } from './model';

/** The arrays that a flatten gives a row for each item of. */
export function UnrollEditor(props: ClauseEditorProps) {
  const t = useText();
  const { data, error, edit } = useClause<Unroll, { lists: string[]; root?: string }>('mapping/unroll', props);
  if (error) return <DiagnosticList diagnostics={[error]} />;
  if (!data) return <Spinner />;

  const { choices, lists, root } = data;
  const change = (wanted: string[], under?: string) =>
    void edit({ lists: wanted.filter(Boolean), root: under }).catch(notifyFailure);
  const choiceOf = (reference?: string) => choices.find((choice) => choice.reference === reference);
  const optionsAt = (place: number) => [
    { value: '', label: t('unrollNothing') },
    ...choices
      .filter(({ reference }) => reference === lists[place] || !lists.includes(reference))
      .map(({ reference, path }) => ({ value: reference, label: path })),
  ];
  const slots = lists.length === 0 || lists.length < choices.length ? [...lists, ''] : lists;
  const help = data.hasUndeclared ? t('undeclaredLists') : choices.length === 0 ? t('noLists') : undefined;

  return (
    <div className="unroll">
      {slots.map((list, place) => (
        <Labelled key={place} label={t(place === 0 ? 'unrollBy' : 'unrollAlso')} help={place === 0 && help}>
          <Select value={list} options={optionsAt(place)} onChange={(chosen) => change(slots.with(place, chosen))} />
        </Labelled>
      ))}
      {lists.length === 1 && (
        <Labelled label={t('unrollRoot')}>
          <Select
            value={root}
            options={[
              { value: '', label: t('keepRows') },
              ...(choiceOf(lists[0])?.roots ?? []).map((value) => ({
                value,
                label: t('dropRows', { name: choiceOf(value)?.path ?? value }),
              })),
            ]}
            onChange={(chosen) => change(lists, chosen)}
          />
        </Labelled>
      )}
    </div>
  );
}
