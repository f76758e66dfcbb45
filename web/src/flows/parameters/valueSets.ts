import { useMemo, useState } from 'react';
import { callOnSaved } from '../../api/client';
import { useRequest } from '../../api/useCall';
import { notifyFailure } from '../../components';
import { entryOf, type ParameterValues } from '../model';

/** The values that a flow is previewed and run with, and the sets of them that are saved. */
export interface ValueSets {
  /** As entered, with the empty ones. */
  entered: ParameterValues;
  values: ParameterValues;
  names: string[];
  /** The set that `values` are, if they are one. */
  chosen: string | undefined;
  enter: (values: ParameterValues) => void;
  choose: (name: string) => void;
  save: (name: string) => void;
  remove: (name: string) => void;
}

export function useValueSets(flow: string): ValueSets {
  const storageKey = `millrace.values.${flow}`;
  const saved = useRequest(flow, (signal) =>
    callOnSaved<Record<string, ParameterValues>>('flows/values', { flow }, signal),
  );
  const [name, setName] = useState(() => localStorage.getItem(storageKey) ?? '');
  const [typed, setTyped] = useState<ParameterValues>();
  const set = entryOf(saved.data, name);
  const entered = useMemo(() => typed ?? set ?? {}, [typed, set]);
  const values = useMemo(
    () => Object.fromEntries(Object.entries(entered).filter(([, text]) => text !== '')),
    [entered],
  );

  const remember = (next: string) => {
    localStorage.setItem(storageKey, next);
    setName(next);
  };
  const store = (setName: string, stored: ParameterValues | null) =>
    void callOnSaved('flows/values/save', { flow, name: setName, values: stored }).then(() => {
      remember(stored ? setName : '');
      saved.reload();
    }, notifyFailure);
  return {
    entered,
    values,
    names: Object.keys(saved.data ?? {}),
    chosen: set && JSON.stringify(set) === JSON.stringify(values) ? name : undefined,
    enter: setTyped,
    choose: (next) => {
      remember(next);
      setTyped(undefined);
    },
    save: (next) => store(next, values),
    remove: (old) => store(old, null),
  };
}
