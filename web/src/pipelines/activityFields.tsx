import { X } from 'lucide-react';
import { use } from 'react';
import { asArray, asObject, asText, getAt, setAt } from '../api/json';
import {
  Checkbox,
  type FieldKinds,
  type FieldProps,
  IconButton,
  Labelled,
  notify,
  Select,
  TextInput,
} from '../components';
import { CopyMappingEditor } from '../mapping/CopyMappingEditor';
import { EditingContext, rename } from '../resources/editing';
import { captionOf } from '../resources/fields/caption';
import { settingKinds } from '../resources/fields/kinds';
import { allNames, isSameName, nameOf, useActivityTypes } from './activities';
import { conditions, conditionsOf, namesFrom, upstreamOf, withCondition } from './dependencies';
import { useText } from './messages';

function NameField(props: FieldProps) {
  const t = useText();
  const editing = use(EditingContext);
  const types = useActivityTypes().data ?? [];
  const from = asText(props.value);
  const change = (typed: string) => {
    if (!editing) return;
    const { document, path } = editing;
    const to = typed.trim();
    const isTaken = allNames(types, asArray(getAt(document.properties, ['activities']))).some((name) =>
      isSameName(name, to),
    );
    if (to === '' || (isTaken && !isSameName(from, to))) return notify(t('nameRefused'), 'warning');
    rename(document, { what: 'activity', from, to }, (properties) => {
      if (nameOf(getAt(properties, path)) === from) setAt(properties, [...path, 'name'], to);
    });
  };
  return (
    <Labelled {...captionOf(props)}>
      <TextInput value={from} onCommit={change} readOnly={props.isReadOnly} />
    </Labelled>
  );
}

/** What the canvas's lines say, for the keyboard. */
function DependenciesField(props: FieldProps) {
  const t = useText();
  const { document, path = [] } = use(EditingContext) ?? {};
  const { label, onChange, isReadOnly } = props;
  const dependencies = asArray(props.value);
  const list = asArray(getAt(document?.properties, path.slice(0, -1)));
  const later = namesFrom(list, nameOf(getAt(document?.properties, path)));
  const candidates = list
    .map(nameOf)
    .filter(
      (name) => !later.has(name.toLowerCase()) && !dependencies.some((each) => isSameName(upstreamOf(each), name)),
    );

  return (
    <div className="wide">
      <Labelled {...captionOf(props)} isGroup>
        {dependencies.map((dependency, index) => {
          const name = upstreamOf(dependency);
          return (
            <div key={index} className="dependency" role="group" aria-label={t('after', { name })}>
              <span className="truncate">{name}</span>
              {conditions.map(({ id }) => (
                <Checkbox
                  key={id}
                  label={t(id)}
                  checked={conditionsOf(dependency).includes(id)}
                  onChange={(holds) => onChange(withCondition(dependencies, name, id, holds))}
                  disabled={isReadOnly}
                />
              ))}
              {!isReadOnly && (
                <IconButton
                  label={t('removeDependency', { name })}
                  icon={<X />}
                  onClick={() => onChange(dependencies.toSpliced(index, 1))}
                />
              )}
            </div>
          );
        })}
        {candidates.length > 0 && !isReadOnly ? (
          <Select
            className="dependency-add"
            aria-label={label}
            value=""
            options={[{ value: '', label: t('addDependency') }, ...candidates.map((value) => ({ value }))]}
            onChange={(name) => onChange(withCondition(dependencies, name, 'Succeeded', true))}
          />
        ) : (
          dependencies.length === 0 && <span className="muted">{t('runsFirst')}</span>
        )}
      </Labelled>
    </div>
  );
}

function CopyMappingField({ value, onChange }: FieldProps) {
  const pipeline = use(EditingContext)?.document.name ?? '';
  return <CopyMappingEditor pipeline={pipeline} activity={asObject(value)} onChange={onChange} />;
}

export const activityKinds: FieldKinds = {
  ...settingKinds,
  activityName: NameField,
  dependencies: DependenciesField,
  copyMapping: CopyMappingField,
};
