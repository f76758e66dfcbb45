import { Play } from 'lucide-react';
import { useState } from 'react';
import { asObject, asText, getAt } from '../api/json';
import { Button, notifyFailure } from '../components';
import { isSecret, ParametersDialog } from '../monitor/ParametersDialog';
import { runPipeline } from '../monitor/runs';
import type { OpenDocument } from '../shell/documents';
import { saveBeforeRun } from '../shell/saving';
import { useText } from './messages';

/** By pipeline, for as long as the page is open. Secrets are left out. */
const lastValues = new Map<string, Record<string, string>>();

export function RunButton({ document, onStarted }: { document: OpenDocument; onStarted: (runId: string) => void }) {
  const t = useText();
  const [isAsking, setAsking] = useState(false);
  const parameters = Object.entries(asObject(getAt(document.properties, ['parameters']))).map(
    ([name, declaration]) => ({
      name,
      type: asText(getAt(declaration, ['type'])),
      usual: asText(getAt(declaration, ['defaultValue'])),
    }),
  );
  const run = async (values: Record<string, string>) => {
    const isKept = ([name]: [string, string]) => parameters.some((each) => each.name === name && !isSecret(each));
    lastValues.set(document.name, Object.fromEntries(Object.entries(values).filter(isKept)));
    if (await saveBeforeRun()) onStarted(await runPipeline(document.name, values));
  };
  return (
    <>
      <Button
        variant="primary"
        icon={<Play />}
        onClick={() => (parameters.length > 0 ? setAsking(true) : void run({}).catch(notifyFailure))}
      >
        {t('run')}
      </Button>
      {isAsking && (
        <ParametersDialog
          title={t('runTitle', { name: document.name })}
          parameters={parameters}
          initial={lastValues.get(document.name)}
          onRun={run}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}
