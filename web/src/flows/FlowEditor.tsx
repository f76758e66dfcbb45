import './flows.css';
import { Plus, Variable } from 'lucide-react';
import { useCallback, useEffect, useMemo, useState } from 'react';
import { useStore } from 'zustand';
import { useCall, useDeclaration } from '../api/useCall';
import { Button, ErrorState, Segmented, SplitPane } from '../components';
import type { OpenDocument } from '../shell/documents';
import { HeaderActions } from '../shell/HeaderActions';
import { FlowCanvas } from './canvas/FlowCanvas';
import { StepPalette } from './canvas/StepPalette';
import { FlowContext } from './context';
import { DataPane } from './data/DataPane';
import { dropSamples } from './data/samples';
import { EditQueue } from './editQueue';
import { StepPanel } from './form/StepPanel';
import { useText } from './messages';
import type { FlowEdit, FlowStatus, Outline, Palette } from './model';
import { ParametersPanel } from './parameters/ParametersPanel';
import { useValueSets } from './parameters/valueSets';
import { RunButton } from './RunButton';
import { ScriptView } from './ScriptView';

/** The preview goes first, since it is what the user is looking at. */
const statusDelay = 80;

/** While the script does not parse, the steps are the last that it had. */
function useOutline(flow: string, step: string | undefined) {
  const answer = useCall<Outline>('flows/outline', { flow, step });
  const [sound, setSound] = useState<Outline>();
  const { data } = answer;
  if (data && !data.problem && data !== sound) setSound(data);
  const outline = useMemo(() => (data?.problem ? { ...data, steps: sound?.steps ?? [] } : data), [data, sound]);
  return { ...answer, outline };
}

function Editor({ document }: { document: OpenDocument }) {
  const t = useText();
  const { kind, name } = document;
  const [queue] = useState(() => new EditQueue({ kind, name }));
  const [selected, setSelected] = useState<string>();
  const [view, setView] = useState<'form' | 'script'>('form');
  const valueSets = useValueSets(name);
  const { values } = valueSets;
  const palette = useDeclaration<Palette>('flows/palette');
  const { outline, ...outlining } = useOutline(name, selected);
  const hasSteps = outline !== undefined && !outline.problem && outline.steps.length > 0;
  const status = useCall<FlowStatus>(
    hasSteps ? 'flows/status' : null,
    { flow: name, parameters: values },
    { delay: statusDelay },
  );
  const isSettled = !useStore(queue.isBusy) && !outlining.isLoading;
  const editAndSelect = useCallback(
    (edit: FlowEdit) => queue.edit(edit, { onDone: (result) => setSelected(result.step) }),
    [queue],
  );
  // Nothing tells the server that a table or an API has changed since the flow was last open.
  useEffect(() => () => void dropSamples(name), [name]);

  const error = outlining.error ?? palette.error;
  if (error) return <ErrorState error={error} onRetry={() => [outlining, palette].forEach(({ reload }) => reload())} />;
  if (!outline || !palette.data) return null;

  const flow = { document, outline, palette: palette.data, status: status.data, values, edit: queue.edit, isSettled };
  const step = outline.steps.find((each) => each.name === outline.form?.step);

  const showsScript = view === 'script' || outline.problem !== undefined;
  if (!outline.hasCanvas) {
    return (
      <FlowContext value={flow}>
        <ScriptView />
      </FlowContext>
    );
  }
  return (
    <FlowContext value={flow}>
      <HeaderActions>
        <RunButton valueSets={valueSets} />
      </HeaderActions>
      <SplitPane id="flow-canvas" direction="column" sized="first" initialSize={250}>
        <FlowCanvas selected={selected} onSelect={setSelected} onEdit={editAndSelect}>
          <StepPalette
            label={t('addStep')}
            icon={<Plus />}
            disabled={outline.problem !== undefined}
            onPick={(operation) => editAndSelect({ action: 'add', operation, after: step?.outputs[0] })}
          />
          <Button
            icon={<Variable />}
            onClick={() => {
              setSelected(undefined);
              setView('form');
            }}
          >
            {t('parameters')}
          </Button>
          <Segmented
            label={t('editWith')}
            value={showsScript ? 'script' : 'form'}
            options={[
              { value: 'form', label: t('form') },
              { value: 'script', label: t('script') },
            ]}
            onChange={setView}
          />
        </FlowCanvas>
        <SplitPane id="flow-data" direction="row" initialSize={470} minimumSize={200}>
          {showsScript ? (
            <ScriptView selected={selected} onSelect={setSelected} onEdit={() => setView('script')} />
          ) : step && outline.form ? (
            <StepPanel key={step.entry?.join() ?? step.name} step={step} form={outline.form} onEdit={editAndSelect} />
          ) : (
            <ParametersPanel valueSets={valueSets} />
          )}
          <DataPane step={step} isCurrent={step?.name === selected} counting={status} />
        </SplitPane>
      </SplitPane>
    </FlowContext>
  );
}

export function FlowEditor({ document }: { document: OpenDocument }) {
  return <Editor key={document.name} document={document} />;
}
