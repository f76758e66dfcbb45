import { type Language, useLanguage } from './language';

export type Translate<Key extends string> = (key: Key, values?: Record<string, string | number>) => string;

/** Text from the server's declarations. */
export type Label = string | Record<Language, string>;

export interface Messages<Key extends string> {
  /** As a hook. */
  (): Translate<Key>;
  /** Outside a component. */
  now: Translate<Key>;
}

/**
 * `{name}` stands for a value. `{count:row|rows}` is the first word if that value is 1, and else the second.
 */
export function defineMessages<Key extends string>(texts: {
  en: Record<Key, string>;
  ja: Record<NoInfer<Key>, string>;
}): Messages<Key> {
  const translator =
    (language: Language): Translate<Key> =>
    (key, values = {}) =>
      texts[language][key].replace(
        /\{(\w+)(?::([^|}]*)\|([^}]*))?\}/g,
        (whole, name: string, one?: string, many?: string) => {
          const value = values[name];
          if (value === undefined) return whole;
          if (one !== undefined && many !== undefined) return String(value) === '1' ? one : many;
          return value.toLocaleString(language);
        },
      );
  const translators = { en: translator('en'), ja: translator('ja') };
  const useText = () => translators[useLanguage()];
  const now: Translate<Key> = (key, values) => translators[useLanguage.getState()](key, values);
  return Object.assign(useText, { now });
}

const labellers = {
  en: (label: Label | undefined) => (typeof label === 'object' ? label.en : (label ?? '')),
  ja: (label: Label | undefined) => (typeof label === 'object' ? label.ja || label.en : (label ?? '')),
};

export function useLabel(): (label: Label | undefined) => string {
  return labellers[useLanguage()];
}
