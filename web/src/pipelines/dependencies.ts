import { asArray, asObject, asText, getAt, type Json } from '../api/json';
import { isSameName, nameOf } from './activities';

/** In the order of an activity's ports. Each is told by its label and its line as well as by its colour. */
export const conditions = [
  { id: 'Succeeded', tone: 'success' },
  { id: 'Failed', tone: 'danger' },
  { id: 'Completed', tone: 'info' },
  { id: 'Skipped', tone: 'neutral' },
] as const;

export type Condition = (typeof conditions)[number]['id'];

export const dependenciesOf = (activity: Json | undefined) => asArray(getAt(activity, ['dependsOn']));
export const upstreamOf = (dependency: Json) => asText(getAt(dependency, ['activity']));

export function conditionsOf(dependency: Json): Condition[] {
  const written = asArray(getAt(dependency, ['dependencyConditions'])).map(asText);
  if (written.length === 0) return ['Succeeded'];
  return conditions.map(({ id }) => id).filter((id) => written.some((other) => isSameName(other, id)));
}

/** A `dependsOn` with one condition added or taken away. A dependency goes with its last condition. */
export function withCondition(dependencies: Json[], upstream: string, condition: Condition, holds: boolean): Json[] {
  const index = dependencies.findIndex((dependency) => isSameName(upstreamOf(dependency), upstream));
  const dependency = dependencies[index];
  if (dependency === undefined) {
    return holds ? [...dependencies, { activity: upstream, dependencyConditions: [condition] }] : dependencies;
  }
  const others = conditionsOf(dependency).filter((other) => other !== condition);
  const dependencyConditions = holds ? [...others, condition] : others;
  if (dependencyConditions.length === 0) return dependencies.toSpliced(index, 1);
  return dependencies.with(index, { ...asObject(dependency), dependencyConditions });
}

/** In lower case: `name`, and those that wait for it directly or through others. It may not wait for any of them. */
export function namesFrom(list: readonly Json[], name: string): Set<string> {
  const names = new Set([name.toLowerCase()]);
  for (const upstream of names) {
    for (const activity of list) {
      const waits = dependenciesOf(activity).some((dependency) => isSameName(upstreamOf(dependency), upstream));
      if (waits) names.add(nameOf(activity).toLowerCase());
    }
  }
  return names;
}
