import { asArray, asText, getAt, type Json, type JsonObject, type JsonPath } from '../api/json';
import { useDeclaration } from '../api/useCall';
import type { Tone } from '../components';
import type { Label } from '../i18n';

/** As the server declares it. */
export interface ActivityType {
  type: string;
  label: Label;
  group: Label;
  icon: string;
  tone: Tone;
  start: JsonObject;
  /** Where in `typeProperties` it keeps activities. With `each`, that is a list of cases, which have them there. */
  bodies: { key: string; label: Label; each?: string }[];
}

export const useActivityTypes = () => useDeclaration<ActivityType[]>('pipelines/catalogue');

export const isSameName = (left: string, right: string) => left.toLowerCase() === right.toLowerCase();
export const nameOf = (activity: Json | undefined) => asText(getAt(activity, ['name']));

export function typeOf(types: readonly ActivityType[], activity: Json | undefined): ActivityType | undefined {
  return types.find(({ type }) => isSameName(type, asText(getAt(activity, ['type']))));
}

/** A list of activities in a container. Its path starts at the container. */
export interface Body {
  label: Label;
  path: JsonPath;
  activities: Json[];
}

export function bodiesOf(types: readonly ActivityType[], activity: Json | undefined): Body[] {
  const body = (label: Label, path: JsonPath) => ({ label, path, activities: asArray(getAt(activity, path)) });
  return (typeOf(types, activity)?.bodies ?? []).flatMap(({ key, label, each }) => {
    const path = ['typeProperties', key];
    if (each === undefined) return [body(label, path)];
    return asArray(getAt(activity, path)).map((branch, index) =>
      body(asText(getAt(branch, ['value'])) || label, [...path, index, each]),
    );
  });
}

/** Of these activities, and of those inside them at any depth. */
export function allNames(types: readonly ActivityType[], list: readonly Json[]): string[] {
  return list.flatMap((activity) => [
    nameOf(activity),
    ...bodiesOf(types, activity).flatMap((body) => allNames(types, body.activities)),
  ]);
}

/** One of the lists from the pipeline's own down to some activity. */
export interface Level {
  path: JsonPath;
  container?: string;
  label?: Label;
}

/** The lists that `path` leads through, as far as they exist, and the activity that it names in the last. */
export function locate(types: readonly ActivityType[], properties: JsonObject, path: JsonPath) {
  let level: Level = { path: ['activities'] };
  const levels = [level];
  for (;;) {
    const index = Number(path[level.path.length]);
    const activity = getAt(properties, [...level.path, index]);
    if (activity === undefined) return { levels, level };
    const rest = path.slice(level.path.length + 1).map(String);
    const body = bodiesOf(types, activity).find((each) =>
      each.path.every((key, at) => isSameName(String(key), rest[at] ?? '')),
    );
    if (!body) return { levels, level, index };
    level = { path: [...level.path, index, ...body.path], container: nameOf(activity), label: body.label };
    levels.push(level);
  }
}
