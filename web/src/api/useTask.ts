import { useEffect, useState } from 'react';
import { diagnosticOf } from './client';
import type { Diagnostic } from './types';

/** Long work that the user starts, and can stop. It stops too when its component goes. */
export function useTask() {
  const [running, setRunning] = useState<AbortController>();
  const [failure, setFailure] = useState<Diagnostic>();
  useEffect(() => () => running?.abort(), [running]);

  const start = (work: (signal: AbortSignal) => Promise<void>) => {
    const controller = new AbortController();
    setRunning(controller);
    setFailure(undefined);
    void work(controller.signal)
      .catch((thrown) => controller.signal.aborted || setFailure(diagnosticOf(thrown)))
      .finally(() => setRunning((current) => (current === controller ? undefined : current)));
  };
  return { isRunning: running !== undefined, failure, start, stop: () => setRunning(undefined) };
}

export type Task = ReturnType<typeof useTask>;
