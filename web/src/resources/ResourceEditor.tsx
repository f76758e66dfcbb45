import { CalendarDays } from 'lucide-react';
import { useState } from 'react';
import { asText } from '../api/json';
import { Badge, Button } from '../components';
import type { PipelineSite } from '../expressions/site';
import { useLabel } from '../i18n';
import type { OpenDocument } from '../shell/documents';
import { HeaderActions } from '../shell/HeaderActions';
import { navigate } from '../shell/router';
import { DatasetRows } from './DatasetRows';
import { useProblems } from './editing';
import { settingKinds } from './fields/kinds';
import { useText } from './messages';
import { useCatalogue } from './model';
import { SettingsPanel } from './SettingsPanel';

/** A dataset, a connection or a trigger. */
export function ResourceEditor({ document }: { document: OpenDocument }) {
  const t = useText();
  const labelOf = useLabel();
  const catalogue = useCatalogue();
  const problems = useProblems(document);
  const [tab, setTab] = useState<string>();
  const { kind, name } = document;
  const site = { language: 'pipeline', kind, name } as PipelineSite;
  const type = asText(document.properties.type);
  const types = catalogue ? [...catalogue.connections, ...catalogue.triggers, ...catalogue.formats] : [];

  return (
    <div className="resource-editor fill">
      {kind === 'trigger' && (
        <HeaderActions>
          <Button icon={<CalendarDays />} onClick={() => navigate(['monitor', 'triggers', name])}>
            {t('calendar')}
          </Button>
        </HeaderActions>
      )}
      <SettingsPanel
        editing={{ document, path: [], site }}
        kinds={settingKinds}
        problems={problems}
        tab={tab}
        onTab={setTab}
        extraTabs={
          kind === 'dataset'
            ? [{ id: 'preview', label: t('preview'), content: <DatasetRows dataset={document} /> }]
            : []
        }
        actions={type && <Badge>{labelOf(types.find((each) => each.type === type)?.label) || type}</Badge>}
      />
    </div>
  );
}
