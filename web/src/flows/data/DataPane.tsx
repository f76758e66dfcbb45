import { CircleDashed, CircleSlash, MousePointerClick, RefreshCw } from 'lucide-react';
import { useState } from 'react';
import { publishDrafts } from '../../api/drafts';
import { type Answer, useCall } from '../../api/useCall';
import { Banner, Button, DiagnosticList, EmptyState, IconButton, Select, Spinner, Tabs } from '../../components';
import { useFlow } from '../context';
import { useText } from '../messages';
import { entryOf, type Preview, type Step } from '../model';
import { Inspect } from './Inspect';
import { PreviewRows } from './PreviewRows';
import { dropSamples } from './samples';

interface DataPaneProps {
  step: Step | undefined;
  /** False while the outline has not caught up with a rename or another selection. */
  isCurrent: boolean;
  /** The call that counts rows, which is cancelled with the preview. */
  counting: Pick<Answer<unknown>, 'cancel' | 'isLoading'>;
}

export function DataPane({ step, isCurrent, counting }: DataPaneProps) {
  const t = useText();
  const { document, values, status } = useFlow();
  const [tab, setTab] = useState<'preview' | 'inspect'>('preview');
  const [output, setOutput] = useState('');
  const stream = step?.outputs.includes(output) ? output : (step?.outputs[0] ?? step?.name);
  const request = { flow: document.name, parameters: values, stream };
  const preview = useCall<Preview>(stream && isCurrent ? 'flows/preview' : null, request);
  const data = preview.data?.stream === stream ? preview.data : undefined;
  // While a step is being written, what enters it helps more than an error does.
  const enteringRequest = { ...request, stream: step?.inputs[0] };
  const entering = useCall<Preview>(
    preview.error && enteringRequest.stream ? 'flows/preview' : null,
    enteringRequest,
  ).data;
  const isBusy = preview.isLoading || counting.isLoading;

  const cancel = () => {
    preview.cancel();
    counting.cancel();
    void dropSamples(document.name);
  };
  const refresh = () => void dropSamples(document.name).then(() => publishDrafts());

  const content = () => {
    if (!step) {
      return (
        <EmptyState icon={<MousePointerClick />} title={t('selectStep')}>
          {t('selectStepHelp')}
        </EmptyState>
      );
    }
    if (preview.isCancelled) {
      return (
        <EmptyState
          icon={<CircleSlash />}
          title={t('cancelled')}
          actions={<Button onClick={refresh}>{t('resume')}</Button>}
        />
      );
    }
    if (data && tab === 'inspect') return <Inspect step={step.name} columns={data.columns} />;
    if (data && !data.problem) return <PreviewRows preview={data} request={request} />;
    if (!data && entering && entering.stream === enteringRequest.stream && !entering.problem) {
      return (
        <>
          <Banner>{t('showsInput')}</Banner>
          {tab === 'inspect' ? (
            <Inspect step={step.name} columns={entering.columns} />
          ) : (
            <PreviewRows preview={entering} request={enteringRequest} />
          )}
        </>
      );
    }
    const problem = data?.problem ?? preview.error;
    if (!problem)
      return (
        <div className="flow-busy fill">
          <EmptyState icon={<Spinner />} title={t('reading')} />
        </div>
      );
    const state = entryOf(status?.steps, step.name)?.state;
    return (
      <EmptyState icon={<CircleDashed />} title={t('noPreview')}>
        {state === 'waiting' && t('waiting')}
        {(state === undefined || state === 'ok') && <DiagnosticList diagnostics={[problem]} />}
      </EmptyState>
    );
  };
  return (
    <Tabs
      label={t('data')}
      tabs={[
        { id: 'preview', label: t('preview') },
        { id: 'inspect', label: t('inspect') },
      ]}
      selected={tab}
      onSelect={setTab}
      actions={
        <>
          {isBusy && (
            <span className="row flow-busy">
              <Spinner />
              <Button variant="quiet" onClick={cancel}>
                {t('cancel')}
              </Button>
            </span>
          )}
          {step && step.outputs.length > 1 && (
            <Select
              aria-label={t('output')}
              value={stream ?? ''}
              options={step.outputs.map((value) => ({ value, label: value.split('@')[1] }))}
              onChange={setOutput}
            />
          )}
          <IconButton label={t('refresh')} icon={<RefreshCw />} onClick={refresh} />
        </>
      }
    >
      {content()}
    </Tabs>
  );
}
