import { asArray, asObject, cloneJson, getAt, type Json, type JsonObject, type JsonPath, setAt } from '../api/json';
import { notify } from '../components';
import { unusedName } from '../resources/model';
import type { OpenDocument } from '../shell/documents';
import { type ActivityType, allNames, isSameName, nameOf } from './activities';
import { type Condition, dependenciesOf, namesFrom, upstreamOf, withCondition } from './dependencies';
import { useText } from './messages';

/** The edits of one list of activities, which are known by their place in it. Each is one step of undo. */
export function listEditor(document: OpenDocument, types: readonly ActivityType[], path: JsonPath) {
  const list = asArray(getAt(document.properties, path));
  const freeName = (stem: string) =>
    unusedName(stem, allNames(types, asArray(getAt(document.properties, ['activities']))), ' ');
  const put = (inside: JsonPath, value: Json) =>
    document.edit((properties) => setAt(properties, [...path, ...inside], value));
  const append = (activity: JsonObject) => {
    put([list.length], activity);
    return list.length;
  };

  const takeOut = (properties: JsonObject, index: number) => {
    list.forEach((activity, at) => {
      const kept = dependenciesOf(activity).filter((each) => !isSameName(upstreamOf(each), nameOf(list[index])));
      if (kept.length < dependenciesOf(activity).length) setAt(properties, [...path, at, 'dependsOn'], kept);
    });
    setAt(properties, [...path, index], undefined);
  };

  return {
    list,
    path,

    /** Gives the new one's place. */
    add({ start, label }: ActivityType, after?: number): number {
      const dependsOn = after === undefined ? [] : withCondition([], nameOf(list[after]), 'Succeeded', true);
      return append({ name: freeName(typeof label === 'string' ? label : label.en), ...cloneJson(start), dependsOn });
    },

    duplicate: (index: number) => append({ ...cloneJson(asObject(list[index])), name: freeName(nameOf(list[index])) }),

    remove: (index: number) => document.edit((properties) => takeOut(properties, index)),

    /** To the end of another list. Dependencies do not cross lists, so it loses them. */
    move(index: number, to: JsonPath): void {
      document.edit((properties) => {
        setAt(properties, [...to, asArray(getAt(properties, to)).length], { ...asObject(list[index]), dependsOn: [] });
        takeOut(properties, index);
      });
    },

    setCondition(source: number, target: number, condition: Condition, holds: boolean): void {
      const upstream = nameOf(list[source]);
      if (holds && namesFrom(list, nameOf(list[target])).has(upstream.toLowerCase())) {
        return notify(useText.now('makesCycle'), 'warning');
      }
      put([target, 'dependsOn'], withCondition(dependenciesOf(list[target]), upstream, condition, holds));
    },
  };
}

export type ListEditor = ReturnType<typeof listEditor>;
