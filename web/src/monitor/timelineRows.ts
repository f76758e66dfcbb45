import type { ActivityRun } from './runs';

export interface TimelineRow {
  activity: ActivityRun;
  depth: number;
  /** Of the loop around it, from 1, if that had several. */
  turn?: number;
  hasChildren: boolean;
}

/** By the path of a container, then by turn. The pipeline's own are under the empty path. */
type Families = Map<string, Map<string, ActivityRun[]>>;

function familiesOf(activities: readonly ActivityRun[]): Families {
  const families: Families = new Map();
  for (const activity of activities) {
    const place = activity.path.slice(0, Math.max(0, activity.path.length - activity.name.length - 1));
    const parent = place.slice(0, Math.max(0, place.lastIndexOf('/')));
    const turns = families.get(parent) ?? new Map<string, ActivityRun[]>();
    const turn = turns.get(place) ?? [];
    turn.push(activity);
    families.set(parent, turns.set(place, turn));
  }
  return families;
}

/** Each container is followed by its turns, whole, though they ran side by side. `folded` holds paths. */
export function timelineRows(activities: readonly ActivityRun[], folded: ReadonlySet<string>): TimelineRow[] {
  const families = familiesOf(activities);
  const rows: TimelineRow[] = [];
  const add = (parent: string, depth: number) => {
    const turns = [...(families.get(parent)?.values() ?? [])];
    families.delete(parent);
    turns.forEach((members, index) => {
      for (const activity of members) {
        const hasChildren = families.has(activity.path);
        rows.push({ activity, depth, turn: turns.length > 1 ? index + 1 : undefined, hasChildren });
        if (hasChildren && !folded.has(activity.path)) add(activity.path, depth + 1);
      }
    });
  };
  add('', 0);
  return rows;
}
