import { useState } from 'react';
import { diagnosticOf } from '../api/client';
import type { Diagnostic } from '../api/types';

/** The work of a dialog's button: it is not begun twice, and its failure stays to be shown. */
export function useAction(work: () => Promise<void>) {
  const [state, setState] = useState<{ isBusy?: boolean; failure?: Diagnostic }>({});
  const start = () => {
    if (state.isBusy) return;
    setState({ isBusy: true });
    work().then(
      () => setState({}),
      (failure) => setState({ failure: diagnosticOf(failure) }),
    );
  };
  return { start, isBusy: state.isBusy ?? false, failures: state.failure ? [state.failure] : [] };
}
