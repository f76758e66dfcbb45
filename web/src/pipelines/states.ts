import type { ActivityRun } from '../monitor/runs';

/** How an activity stands in a run, over all the turns of the loops around it. */
export interface ActivityState {
  status: string;
  /** How many turns have that status. */
  count: number;
  /** The last of them. */
  attempt: ActivityRun;
}

const precedence = ['InProgress', 'Failed', 'TimedOut', 'Cancelled', 'Succeeded', 'Inactive', 'Skipped'];

/** By name. Of several attempts in one turn, the last counts. */
export function statesOf(activities: readonly ActivityRun[]): Map<string, ActivityState> {
  const states = new Map<string, ActivityState>();
  for (const attempt of new Map(activities.map((activity) => [activity.path, activity])).values()) {
    const { name, status } = attempt;
    const known = states.get(name);
    if (known && precedence.indexOf(known.status) < precedence.indexOf(status)) continue;
    states.set(name, { status, count: known?.status === status ? known.count + 1 : 1, attempt });
  }
  return states;
}
