import { useEffect, useState } from 'react';
import { callOnSaved, diagnosticOf } from '../api/client';
import type { Diagnostic } from '../api/types';
import { type ActivityRun, learnServerClock, type Run } from './runs';

interface Reply {
  run: Run;
  ended: ActivityRun[];
  added: ActivityRun[];
  hasMore: boolean;
}

export interface RunProgress {
  run?: Run;
  activities: readonly ActivityRun[];
  error?: Diagnostic;
}

const nothingYet: RunProgress = { activities: [] };
const longestPause = 1000;

/** Follows a run until it ends. Each question asks only for what has changed. */
export function useRunProgress(runId: string | undefined): RunProgress {
  const [state, setState] = useState<RunProgress & { of?: string }>(nothingYet);

  useEffect(() => {
    if (runId === undefined) return;
    const controller = new AbortController();
    const known = new Map<number, ActivityRun>();
    let activities: ActivityRun[] = [];
    let timer: ReturnType<typeof setTimeout> | undefined;

    const ask = async (pause: number) => {
      const open = activities.filter(({ ended }) => ended === null).map(({ number }) => number);
      const question = { runId, after: activities.at(-1)?.number ?? 0, open };
      let wait = pause;
      try {
        await learnServerClock();
        const { run, ended, added, hasMore } = await callOnSaved<Reply>(
          'monitor/activities',
          question,
          controller.signal,
        );
        for (const activity of [...ended, ...added]) known.set(activity.number, activity);
        if (ended.length + added.length > 0) activities = [...known.values()];
        setState({ of: runId, run, activities });
        if (hasMore) wait = 0;
        else if (run.runEnd !== null) return;
      } catch (failure) {
        if (controller.signal.aborted) return;
        const error = diagnosticOf(failure);
        setState((last) => ({ ...(last.of === runId ? last : nothingYet), of: runId, error }));
        if (error.code !== 'unreachable') return;
      }
      if (!controller.signal.aborted) timer = setTimeout(() => void ask(Math.min(2 * pause, longestPause)), wait);
    };
    void ask(100);
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [runId]);

  return runId !== undefined && state.of === runId ? state : nothingYet;
}
