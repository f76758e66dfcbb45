import { Play } from 'lucide-react';
import { useState } from 'react';
import { Button, Dialog, notifyFailure } from '../components';
import { runFlow } from '../monitor/runs';
import { RunSummary } from '../monitor/RunSummary';
import { saveBeforeRun } from '../shell/saving';
import { useFlow } from './context';
import { useText } from './messages';
import { ValuesForm } from './parameters/ValuesForm';
import type { ValueSets } from './parameters/valueSets';

/** Asks for values first if the flow has parameters. */
export function RunButton({ valueSets }: { valueSets: ValueSets }) {
  const t = useText();
  const { document, outline, values } = useFlow();
  const [stage, setStage] = useState<'asking' | 'starting' | { runId: string }>();
  const title = t('runOf', { name: document.name });
  const close = () => setStage(undefined);

  const start = async () => {
    setStage('starting');

    setStage((await saveBeforeRun()) ? { runId: await runFlow(document.name, values) } : undefined);
  };
  const run = () =>
    void start().catch((failure) => {
      close();
      notifyFailure(failure);
    });
  const button = { variant: 'primary', icon: <Play />, children: t('run') } as const;
  return (
    <>
      <Button
        {...button}
        disabled={stage === 'starting' || outline.steps.length === 0}
        onClick={outline.parameters.length > 0 ? () => setStage('asking') : run}
      />
      {stage === 'asking' && (
        <Dialog
          title={title}
          size="medium"
          onClose={close}
          onSubmit={run}
          actions={<Button {...button} type="submit" />}
        >
          <ValuesForm valueSets={valueSets} />
        </Dialog>
      )}
      {typeof stage === 'object' && (
        <Dialog title={title} size="medium" onClose={close}>
          <RunSummary runId={stage.runId} />
        </Dialog>
      )}
    </>
  );
}
