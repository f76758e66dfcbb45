import { Component, type ReactNode } from 'react';
import { diagnosticOf } from '../api/client';
import type { Diagnostic } from '../api/types';
import { ErrorState } from '../components';
import { useText } from './messages';

/** Keeps a view that fails, on a definition of an odd shape say, from taking the page and its unsaved work along. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { failure?: Diagnostic }> {
  override state: { failure?: Diagnostic } = {};

  static getDerivedStateFromError(failure: unknown) {
    return { failure: diagnosticOf(failure) };
  }

  override componentDidCatch(failure: Error) {
    console.error(`view failed: ${failure.stack}`);
  }

  override render() {
    const { failure } = this.state;
    if (!failure) return this.props.children;
    const error = { ...failure, hint: useText.now('viewFailedHelp') };
    return (
      <ErrorState
        title={useText.now('viewFailed')}
        error={error}
        onRetry={() => this.setState({ failure: undefined })}
      />
    );
  }
}
