import { useState } from 'react';
import { Button, DiagnosticList, Dialog, Labelled, TextInput } from '../components';
import { useAction } from '../resources/useAction';
import { useText } from './messages';

export interface AskedParameter {
  name: string;
  type: string;
  /** What applies if nothing is typed. */
  usual?: string;
}

interface ParametersDialogProps {
  title: string;
  note?: string;
  parameters: readonly AskedParameter[];
  initial?: Record<string, string>;
  /** It gets those that were given a value. */
  onRun: (values: Record<string, string>) => Promise<void>;
  onClose: () => void;
}

export const isSecret = ({ type }: AskedParameter) => type.toLowerCase() === 'securestring';

export function ParametersDialog({ title, note, parameters, initial = {}, onRun, onClose }: ParametersDialogProps) {
  const t = useText();
  const [values, setValues] = useState(() => new Map(Object.entries(initial)));
  const run = useAction(async () => {
    await onRun(Object.fromEntries([...values].filter(([, value]) => value !== '')));
    onClose();
  });
  const actions = (
    <Button type="submit" variant="primary" disabled={run.isBusy}>
      {t('run')}
    </Button>
  );
  return (
    <Dialog title={title} onClose={onClose} onSubmit={run.start} actions={actions}>
      {note && <p className="muted">{note}</p>}
      {parameters.map((parameter) => (
        <Labelled key={parameter.name} label={parameter.name} help={parameter.type}>
          <TextInput
            type={isSecret(parameter) ? 'password' : 'text'}
            value={values.get(parameter.name) ?? ''}
            placeholder={parameter.usual}
            onChange={(text) => setValues(new Map(values).set(parameter.name, text))}
          />
        </Labelled>
      ))}
      <DiagnosticList diagnostics={run.failures} />
    </Dialog>
  );
}
