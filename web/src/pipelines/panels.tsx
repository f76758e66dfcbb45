import { asText, getAt, type JsonPath, setAt } from '../api/json';
import { Badge, Banner, DiagnosticList, JsonEditor } from '../components';
import { ActivityDetails } from '../monitor/ActivityDetails';
import type { ActivityRun } from '../monitor/runs';
import { StatusIcon } from '../monitor/Status';
import { type PlacedDiagnostic } from '../resources/model';
import { type ExtraTab, SettingsPanel } from '../resources/SettingsPanel';
import type { OpenDocument } from '../shell/documents';
import { activityKinds } from './activityFields';
import { nameOf } from './activities';
import { useText } from './messages';

interface PanelProps {
  document: OpenDocument;
  problems: readonly PlacedDiagnostic[];
  tab: string | undefined;
  onTab: (id: string) => void;
}

const siteOf = ({ name }: OpenDocument, activity?: string) =>
  ({ language: 'pipeline', kind: 'pipeline', name, activity }) as const;

/** While no activity is selected. */
export function PipelinePanel({ document, problems, onGo, ...tabs }: PanelProps & { onGo: (path: JsonPath) => void }) {
  const t = useText();
  const problemsTab: ExtraTab = {
    id: 'problems',
    label: t('problemsTab'),
    badge: <Badge tone="warning">{problems.length}</Badge>,
    content: (
      <div className="pipeline-problems">
        <DiagnosticList diagnostics={problems} onSelect={({ path }) => onGo(path)} />
      </div>
    ),
  };
  return (
    <SettingsPanel
      editing={{ document, path: [], site: siteOf(document) }}
      kinds={activityKinds}
      problems={[]}
      extraTabs={problems.length > 0 ? [problemsTab] : []}
      {...tabs}
    />
  );
}

interface ActivityPanelProps extends PanelProps {
  path: JsonPath;
  isKnown: boolean;
  result?: { runId: string; activity: ActivityRun };
}

export function ActivityPanel({ document, path, isKnown, result, ...rest }: ActivityPanelProps) {
  const t = useText();
  const activity = getAt(document.properties, path);
  const json = (
    <>
      {!isKnown && <Banner>{t('unknownType', { type: asText(getAt(activity, ['type'])) })}</Banner>}
      <JsonEditor
        label={t('json')}
        variant="page"
        needsObject
        value={activity}
        onChange={
          document.isReadOnly
            ? undefined
            : (next) => document.edit((properties) => setAt(properties, path, next), `json ${path.join()}`)
        }
      />
    </>
  );
  const extraTabs: ExtraTab[] = [{ id: 'json', label: t('json'), content: json }];
  if (result) {
    const icon = <StatusIcon status={result.activity.status} />;
    extraTabs.push({ id: 'result', label: t('result'), icon, content: <ActivityDetails {...result} /> });
  }
  return (
    <SettingsPanel
      editing={{ document, path, site: siteOf(document, nameOf(activity)) }}
      kinds={activityKinds}
      extraTabs={extraTabs}
      actions={<span className="panel-subject truncate">{nameOf(activity)}</span>}
      {...rest}
    />
  );
}
