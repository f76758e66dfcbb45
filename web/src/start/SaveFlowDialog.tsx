import { useState } from 'react';
import { call } from '../api/client';
import { useTask } from '../api/useTask';
import { Button, DiagnosticList, Dialog, Labelled, Segmented, Spinner, TextInput } from '../components';
import { freeName, refreshFactory } from '../shell/factory';
import { navigate } from '../shell/router';
import { discardDropped, type DroppedFile, stemOf } from './dropped';
import { useText } from './messages';
import type { OutputFormat } from './model';

export const outputFormats = ['csv', 'parquet'] as const;

function nameFor(file: string): string {
  const word = stemOf(file).replace(/[^\p{L}\p{N}]+/gu, '_');
  return freeName('dataflow', /^\p{L}/u.test(word) ? word : `flow_${word}`);
}

export function SaveFlowDialog({ file, onClose }: { file: DroppedFile; onClose: () => void }) {
  const t = useText();
  const [typed, setTyped] = useState(() => nameFor(file.name));
  const [format, setFormat] = useState<OutputFormat>('csv');
  const saving = useTask();
  const name = typed.trim();
  const save = () =>
    saving.start(async (signal) => {
      await call('dropped/flow', { id: file.id, choices: file.choices, name, format }, signal);
      await refreshFactory();
      navigate(['dataflow', name]);
      discardDropped();
    });

  return (
    <Dialog
      title={t('saveFlow')}
      onClose={onClose}
      onSubmit={save}
      actions={
        <Button
          type="submit"
          variant="primary"
          icon={saving.isRunning && <Spinner />}
          disabled={name === '' || saving.isRunning}
        >
          {t('save')}
        </Button>
      }
    >
      <p className="muted">{t('saveFlowHelp')}</p>
      <Labelled label={t('name')}>
        <TextInput value={typed} onChange={setTyped} />
      </Labelled>
      <Labelled label={t('writes')} isGroup>
        <div>
          <Segmented
            label={t('writes')}
            value={format}
            options={outputFormats.map((value) => ({ value, label: t(value) }))}
            onChange={setFormat}
          />
        </div>
      </Labelled>
      {saving.failure && (
        <div role="alert">
          <DiagnosticList diagnostics={[saving.failure]} />
        </div>
      )}
    </Dialog>
  );
}
