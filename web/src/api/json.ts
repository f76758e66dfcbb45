declare global {
  interface JSON {
    rawJSON?(text: string): unknown;
  }
}

/** A number that JavaScript would round or spell another way, such as `9007199254740993` or `1.50`. */
export class ExactNumber {
  constructor(readonly text: string) {}

  toJSON(): unknown {
    return JSON.rawJSON?.(this.text);
  }

  toString(): string {
    return this.text;
  }
}

export type Json = null | boolean | number | string | ExactNumber | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}
export type JsonPath = readonly (string | number)[];

export const keepsNumbers = 'rawJSON' in JSON;

export function parseJson(text: string): Json {
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) =>
    typeof value === 'number' && context?.source && context.source !== String(value)
      ? new ExactNumber(context.source)
      : value,
  ) as Json;
}

export function stringifyJson(value: Json, indent?: number): string {
  return JSON.stringify(value, null, indent);
}

/** Unlike `structuredClone`, it keeps exact numbers, and takes a draft that is being edited. */
export function cloneJson<Value extends Json>(value: Value): Value {
  return parseJson(stringifyJson(value)) as Value;
}

/** Nothing unless the text is a JSON number. */
export function parseNumber(text: string): number | ExactNumber | undefined {
  return /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/.test(text) ? (parseJson(text) as number | ExactNumber) : undefined;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);
}

const noMembers: JsonObject = Object.freeze({});
const noItems = Object.freeze([]) as unknown as Json[];

/** What is absent or of another shape reads as empty. */
export function asObject(value: Json | undefined): JsonObject {
  return isObject(value) ? value : noMembers;
}

export function asArray(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : noItems;
}

/** A string as it is, and anything else but null as JSON. */
export function asText(value: Json | undefined): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value : stringifyJson(value);
}

/** The key as the object spells it, since Data Factory ignores case. */
function keyIn(object: JsonObject, key: string | number): string {
  const wanted = String(key);
  if (Object.hasOwn(object, wanted)) return wanted;
  return Object.keys(object).find((other) => other.toLowerCase() === wanted.toLowerCase()) ?? wanted;
}

function childOf(parent: Json | undefined, key: string | number): Json | undefined {
  if (Array.isArray(parent)) return parent[Number(key)];
  if (!isObject(parent)) return undefined;
  const spelt = keyIn(parent, key);
  return Object.hasOwn(parent, spelt) ? parent[spelt] : undefined;
}

export function getAt(root: Json | undefined, path: JsonPath): Json | undefined {
  return path.reduce<Json | undefined>(childOf, root);
}

/** Changes `root` in place, making what the path lacks. `undefined` removes the member or the item. */
export function setAt(root: JsonObject | Json[], path: JsonPath, value: Json | undefined): void {
  const [key, ...rest] = path;
  if (key === undefined) return;
  if (rest.length > 0) {
    const found = childOf(root, key);
    if (isObject(found) || Array.isArray(found)) return setAt(found, rest, value);
    if (value === undefined) return;
    const made = typeof rest[0] === 'number' ? [] : {};
    setAt(made, rest, value);
    return setAt(root, [key], made);
  }
  if (Array.isArray(root)) {
    if (value === undefined) root.splice(Number(key), 1);
    else root[Number(key)] = value;
  } else if (value === undefined) {
    delete root[keyIn(root, key)];
  } else {
    root[keyIn(root, key)] = value;
  }
}
