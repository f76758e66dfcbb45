import { callOnSaved, rest } from '../api/client';

export interface Run {
  runId: string;
  pipelineName: string;
  status: string;
  parameters: Record<string, string>;
  invokedBy: { name: string; invokedByType: string; pipelineName?: string; pipelineRunId?: string };
  runGroupId: string;
  runStart: string;
  runEnd: string | null;
  durationInMs: number | null;
  message: string;
  isMocked: boolean;
}

/** One attempt at an activity. Its `path` is its name, after the name and the turn of each container around it. */
export interface ActivityRun {
  number: number;
  id: string;
  path: string;
  name: string;
  type: string;
  status: string;
  started: string;
  ended: string | null;
  attempt: number;
  isReused: boolean;
  rowsRead: number | null;
  rowsWritten: number | null;
}

const flowPrefix = 'dataflow/';

/** What was run: the history has a data flow that ran alone as a pipeline around it. */
export function subjectOf({ pipelineName }: Run): { kind: 'pipeline' | 'dataflow'; name: string } {
  return pipelineName.startsWith(flowPrefix)
    ? { kind: 'dataflow', name: pipelineName.slice(flowPrefix.length) }
    : { kind: 'pipeline', name: pipelineName };
}

export const historyNameOfFlow = (name: string) => flowPrefix + name;

/** These run what is saved, and give the run's id. */
export async function runFlow(name: string, parameters: Record<string, string>): Promise<string> {
  return (await callOnSaved<{ runId: string }>('monitor/runFlow', { name, parameters })).runId;
}

export async function runPipeline(name: string, parameters: Record<string, string>, query = {}): Promise<string> {
  const path = `/pipelines/${encodeURIComponent(name)}/createRun?${new URLSearchParams(query)}`;
  return (await rest<{ runId: string }>('POST', path, parameters)).runId;
}

export interface RerunFrom {
  startFromFailure?: 'true';
  startActivityName?: string;
}

/** The history keeps no secret, so those among the parameters must be given again. */
export function rerun(run: Run, from: RerunFrom, secrets: Record<string, string>): Promise<string> {
  const { kind, name } = subjectOf(run);
  return kind === 'dataflow'
    ? runFlow(name, { ...run.parameters, ...secrets })
    : runPipeline(name, secrets, { referencePipelineRunId: run.runId, ...from });
}

export const withheldParameters = ({ parameters }: Run) =>
  Object.keys(parameters).filter((name) => parameters[name]?.includes('**********'));

export const cancelRun = (runId: string) => rest('POST', `/pipelineruns/${runId}/cancel?isRecursive=true`);

/** How far the server's clock is ahead of the browser's, as it is under `--now`. */
let clockLead: number | undefined;

/** Awaited before a run that may be going on is shown. */
export async function learnServerClock(): Promise<void> {
  clockLead ??= Date.parse((await callOnSaved<{ now: string }>('monitor/clock')).now) - Date.now();
}

/** Up to now, if it has not ended. */
export const millisecondsOf = (start: string, end: string | null) =>
  Math.max(0, (end === null ? Date.now() + (clockLead ?? 0) : Date.parse(end)) - Date.parse(start));
