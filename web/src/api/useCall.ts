import { useCallback, useEffect, useEffectEvent, useRef, useState } from 'react';
import { call, callOnSaved, diagnosticOf } from './client';
import { useDrafts } from './drafts';
import type { Diagnostic } from './types';

export interface RequestOptions {
  /** Milliseconds to wait for further changes before asking again. */
  delay?: number;
  /** Asks again so many milliseconds after each answer. */
  every?: number;
}

export interface Answer<Reply> {
  /** The last reply, which stays while the next is awaited. A failure clears it. */
  data: Reply | undefined;
  error: Diagnostic | undefined;
  isLoading: boolean;
  isCancelled: boolean;
  reload: () => void;
  cancel: () => void;
}

interface Outcome<Reply> {
  question?: string;
  data?: Reply;
  error?: Diagnostic;
  isCancelled?: boolean;
}

/** Asks whenever `key` changes, and gives up the question before. A null key asks nothing. */
export function useRequest<Reply>(
  key: string | null,
  ask: (signal: AbortSignal) => Promise<Reply>,
  { delay = 0, every }: RequestOptions = {},
): Answer<Reply> {
  const [attempt, setAttempt] = useState(0);
  const [outcome, setOutcome] = useState<Outcome<Reply>>({});
  const pending = useRef<AbortController>(null);
  const question = key === null ? null : `${attempt} ${key}`;
  const askNow = useEffectEvent(ask);

  useEffect(() => {
    if (question === null) return;
    const controller = new AbortController();
    const { signal } = controller;
    const run = async () => {
      if (signal.aborted) return;
      const result = await askNow(signal).then(
        (data) => ({ data }),
        (failure) => ({ error: diagnosticOf(failure) }),
      );
      if (signal.aborted) return;
      setOutcome({ question, ...result });
      if (every) timer = setTimeout(() => void run(), every);
    };
    let timer = setTimeout(() => void run(), pending.current ? delay : 0);
    pending.current = controller;
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [question, delay, every]);

  const reload = useCallback(() => setAttempt((count) => count + 1), []);
  const cancel = useCallback(() => {
    pending.current?.abort();
    if (question !== null) setOutcome(({ data }) => ({ question, data, isCancelled: true }));
  }, [question]);

  const isAsked = question !== null;
  return {
    data: isAsked ? outcome.data : undefined,
    error: isAsked ? outcome.error : undefined,
    isLoading: isAsked && outcome.question !== question,
    isCancelled: outcome.question === question && outcome.isCancelled === true,
    reload,
    cancel,
  };
}

/** `call`, made again whenever the body or any definition changes. A null path asks nothing. */
export function useCall<Reply>(path: string | null, body: object = {}, options?: RequestOptions): Answer<Reply> {
  const revision = useDrafts((state) => state.revision);
  const key = path === null ? null : `${revision} ${path} ${JSON.stringify(body)}`;
  return useRequest(key, (signal) => call<Reply>(path ?? '', body, signal), options);
}

const declarations = new Map<string, unknown>();

/** For what does not change while the server runs, such as forms. */
export function useDeclaration<Reply>(path: string): Answer<Reply> {
  const known = declarations.get(path) as Reply | undefined;
  const answer = useRequest(known === undefined ? path : null, async (signal) => {
    declarations.set(path, await callOnSaved(path, {}, signal));
  });
  return { ...answer, data: known };
}
