import './pipelines.css';
import { ChevronRight, Variable, X } from 'lucide-react';
import { Fragment, useMemo, useState } from 'react';
import { create } from 'zustand';
import type { JsonPath } from '../api/json';
import { Button, ErrorState, IconButton, SplitPane, Toolbar } from '../components';
import { useLabel } from '../i18n';
import { RerunMenu } from '../monitor/RunActions';
import { RunBar } from '../monitor/RunBar';
import { useRunProgress } from '../monitor/useRunProgress';
import { useProblems } from '../resources/editing';
import { keyOf, type OpenDocument } from '../shell/documents';
import { HeaderActions } from '../shell/HeaderActions';
import { type Level, locate, nameOf, typeOf, useActivityTypes } from './activities';
import { AddActivity } from './AddActivity';
import { conditions } from './dependencies';
import { listEditor } from './listEditor';
import { useText } from './messages';
import { ActivityPanel, PipelinePanel } from './panels';
import { PipelineCanvas } from './PipelineCanvas';
import { RunButton } from './RunButton';
import { statesOf } from './states';

interface View {
  /** Of the selected activity, or of the list that is shown. */
  place?: JsonPath;
  runId?: string;
}

/** By document, so that a visit to a dataset or to the monitor loses neither. */
const useViews = create<Record<string, View | undefined>>(() => ({}));

function Levels({ pipeline, levels, onGo }: { pipeline: string; levels: Level[]; onGo: (path: JsonPath) => void }) {
  const t = useText();
  const labelOf = useLabel();
  return (
    <nav className="crumbs" aria-label={t('levels')}>
      {levels.map(({ path, container, label }, depth) => (
        <Fragment key={depth}>
          {depth > 0 && <ChevronRight />}
          <button type="button" className="truncate" onClick={() => onGo(path)}>
            {container === undefined ? pipeline : `${container}: ${labelOf(label)}`}
          </button>
        </Fragment>
      ))}
    </nav>
  );
}

function Legend() {
  const t = useText();
  return conditions.map(({ id, tone }) => (
    <span key={id} className="legend" data-tone={tone} data-condition={id}>
      {t(id)}
    </span>
  ));
}

export function PipelineEditor({ document }: { document: OpenDocument }) {
  const t = useText();
  const { data: types, error, reload } = useActivityTypes();
  const problems = useProblems(document);
  const { place = [], runId } = useViews((views) => views[keyOf(document)]) ?? {};
  const { run, activities } = useRunProgress(runId);
  const states = useMemo(() => statesOf(activities), [activities]);
  const [activityTab, setActivityTab] = useState<string>();
  const [pipelineTab, setPipelineTab] = useState<string>();
  if (!types) return error ? <ErrorState error={error} onRetry={reload} /> : null;

  const see = (view: View) =>
    useViews.setState((views) => ({ [keyOf(document)]: { ...views[keyOf(document)], ...view } }));
  const go = (next: JsonPath) => see({ place: next });
  const showRun = (next: string | undefined) => see({ runId: next });
  const { levels, level, index } = locate(types, document.properties, place);
  const editor = listEditor(document, types, level.path);
  const activity = index === undefined ? undefined : editor.list[index];
  const path = index === undefined ? undefined : [...level.path, index];
  const attempt = states.get(nameOf(activity))?.attempt;
  const isAboutActivity = (about: JsonPath) => {
    const found = locate(types, document.properties, about);
    return found.index === index && found.level.path.join() === level.path.join();
  };

  return (
    <div className="pipeline-editor fill">
      <HeaderActions>
        <RunButton document={document} onStarted={showRun} />
      </HeaderActions>
      <SplitPane id="pipeline" direction="column" initialSize={340}>
        <>
          <Toolbar>
            {!document.isReadOnly && (
              <AddActivity
                label={t('addActivity')}
                types={types}
                onAdd={(type) => go([...level.path, editor.add(type)])}
              />
            )}
            <Button variant="quiet" icon={<Variable />} onClick={() => go(level.path)}>
              {t('declarations')}
            </Button>
            {levels.length > 1 ? (
              <Levels pipeline={document.name} levels={levels} onGo={go} />
            ) : (
              <span className="spacer" />
            )}
            <Legend />
          </Toolbar>
          {run && (
            <RunBar run={run}>
              <RerunMenu run={run} activity={attempt?.name} onStarted={showRun} />
              <IconButton label={t('hideRun')} icon={<X />} onClick={() => showRun(undefined)} />
            </RunBar>
          )}
          <PipelineCanvas
            key={level.path.join()}
            types={types}
            editor={editor}
            outerPath={levels.at(-2)?.path}
            selected={index}
            problems={problems}
            states={states}
            isReadOnly={document.isReadOnly}
            onGo={go}
          />
        </>
        {path ? (
          <ActivityPanel
            key={`${path.join()} ${typeOf(types, activity)?.type}`}
            document={document}
            path={path}
            isKnown={typeOf(types, activity) !== undefined}
            problems={problems.filter((problem) => isAboutActivity(problem.path))}
            result={run && attempt && { runId: run.runId, activity: attempt }}
            tab={activityTab}
            onTab={setActivityTab}
          />
        ) : (
          <PipelinePanel document={document} problems={problems} tab={pipelineTab} onTab={setPipelineTab} onGo={go} />
        )}
      </SplitPane>
    </div>
  );
}
