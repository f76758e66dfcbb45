import { callOnSaved } from '../api/client';
import { useRequest } from '../api/useCall';
import type { ActivityRun } from './runs';

export interface StepFigures {
  name: string;
  rows: number;
  seconds: number;
}

/** The input and the output are JSON text, so that no number is rounded. */
export interface ActivityDetail {
  id: string;
  input: string;
  output: string;
  error: { errorCode: string; message: string; details?: string };
  steps: StepFigures[];
  /** Where values of a source did not convert. */
  nullColumns: { column: string; values: number; first: string; file: string }[];
  warnings: string[];
  childRunId: string;
}

/** Asked for again when the attempt ends. */
export function useActivityDetail(runId: string, activity: ActivityRun | undefined) {
  const { id, status } = activity ?? {};
  const answer = useRequest(id === undefined ? null : `${runId} ${id} ${status}`, (signal) =>
    callOnSaved<ActivityDetail>('monitor/activity', { runId, id }, signal),
  );
  return { ...answer, data: answer.data?.id === id ? answer.data : undefined };
}
