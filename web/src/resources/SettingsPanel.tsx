import './resources.css';
import type { ReactNode } from 'react';
import { asText, getAt, type Json, type JsonObject, type JsonPath, setAt } from '../api/json';
import { useCall } from '../api/useCall';
import { Badge, DiagnosticList, ErrorState, type FieldKinds, Form, type Tab, Tabs } from '../components';
import { useLabel } from '../i18n';
import { type Editing, EditingContext } from './editing';
import { useText } from './messages';
import { type FormTab, type PlacedDiagnostic, type SettingsForm, startsWith } from './model';

export interface ExtraTab extends Tab {
  content: ReactNode;
}

interface SettingsPanelProps {
  editing: Editing;
  kinds: FieldKinds;
  /** Those that are about what is edited. Each is shown at its field, if it has one. */
  problems: readonly PlacedDiagnostic[];
  tab: string | undefined;
  onTab: (id: string) => void;
  /** They follow those that the server declares. A type that it does not know opens at the first. */
  extraTabs?: readonly ExtraTab[];
  actions?: ReactNode;
}

function fieldOf(problem: PlacedDiagnostic, below: JsonPath, tabs: readonly FormTab[]) {
  const path = problem.path.slice(below.length);
  const fields = tabs.flatMap((tab) => tab.fields.map((field) => ({ tab: tab.id, field })));
  // What an activity lacks is reported at its name, and a field for all the settings is no place either.
  return fields.find(
    ({ field }) => !['', 'name', 'typeProperties'].includes(field.path.join()) && startsWith(path, field.path),
  );
}

/** A setting that is cleared leaves no `"compression": {}` behind. */
function removeEmptyOwners(properties: JsonObject, path: JsonPath): void {
  for (
    let owner = path.slice(0, -1);
    owner.length > 0 && owner.at(-1) !== 'typeProperties';
    owner = owner.slice(0, -1)
  ) {
    if (asText(getAt(properties, owner)) !== '{}') return;
    setAt(properties, owner, undefined);
  }
}

/** The form that the server declares for a definition or an activity, as tabs. */
export function SettingsPanel({ editing, kinds, problems, tab, onTab, extraTabs = [], actions }: SettingsPanelProps) {
  const t = useText();
  const labelOf = useLabel();
  const { document, path } = editing;
  const question = { kind: document.kind, name: document.name, path };
  const { data, error, reload } = useCall<SettingsForm>('resources/form', question, { delay: 30 });
  if (error) return <ErrorState error={error} onRetry={reload} />;
  if (!data) return null;

  const placed = problems.map((problem) => ({ problem, ...fieldOf(problem, path, data.tabs) }));
  const tabs: Tab[] = data.tabs.map(({ id, label }) => {
    const count = placed.filter((each) => each.tab === id).length;
    return { id, label: labelOf(label), badge: count > 0 && <Badge tone="warning">{count}</Badge> };
  });
  tabs.push(...extraTabs);
  const usual = path.length === 0 ? tabs[0] : data.isKnown ? tabs[1] : extraTabs[0];
  const selected = (tabs.find(({ id }) => id === tab) ?? usual)?.id ?? '';
  const fields = data.tabs.find(({ id }) => id === selected)?.fields;
  const messages = placed.flatMap(({ problem, field }): [string, string][] =>
    field
      ? [[field.path.join('.'), [problem.message, problem.hint].filter(Boolean).join(': ').replaceAll('`', '')]]
      : [],
  );

  const change = (inside: JsonPath, value: Json | undefined) => {
    const whole = [...path, ...inside];
    document.edit((properties) => {
      setAt(properties, whole, value);
      if (value === undefined) removeEmptyOwners(properties, whole);
    }, whole.join('.'));
  };

  return (
    <EditingContext value={editing}>
      <Tabs label={t('settings')} tabs={tabs} selected={selected} onSelect={onTab} actions={actions}>
        {fields ? (
          <div className="settings" data-tab={selected}>
            <DiagnosticList diagnostics={placed.filter(({ field }) => !field).map(({ problem }) => problem)} />
            <Form
              key={selected}
              fields={fields}
              value={getAt(document.properties, path)}
              onChange={change}
              kinds={kinds}
              problems={Object.fromEntries(messages)}
              isReadOnly={document.isReadOnly}
            />
          </div>
        ) : (
          extraTabs.find(({ id }) => id === selected)?.content
        )}
      </Tabs>
    </EditingContext>
  );
}
