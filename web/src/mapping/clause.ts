import { useEffect, useRef } from 'react';
import { call } from '../api/client';
import { useCall } from '../api/useCall';
import type { StepSite } from '../expressions/site';
import { useEchoed } from '../expressions/useEchoed';
import { saveAfter } from '../shell/saving';

/** An editor of one clause of a step, such as `mapColumn(...)`. */
export interface ClauseEditorProps {
  site: StepSite;
  /** The whole clause as the script has it; empty if the step has none. */
  value: string;
  /** The new clause, which always parses; empty to remove it. */
  onChange: (text: string) => void;
}

/** What the server says of a clause, and a way to have it change the clause. Edits wait their turn. */
export function useClause<Description, Edit extends object>(
  path: string,
  { site, value, onChange }: ClauseEditorProps,
) {
  const [clause, change] = useEchoed(value, onChange);
  const answer = useCall<Description>(path, { site, clause });
  const queue = useRef<Promise<unknown>>(Promise.resolve());
  const latest = useRef({ clause, change });
  useEffect(() => {
    latest.current.change = change;
  });
  useEffect(() => {
    latest.current.clause = clause;
  }, [clause]);

  /** A function makes the edit from the clause as earlier edits have left it. Gives the new clause. */
  const edit = (wanted: Edit | ((now: Description) => Edit), signal?: AbortSignal): Promise<string> => {
    const done = queue.current.then(async () => {
      const body = { site, clause: latest.current.clause };
      const made = typeof wanted === 'function' ? wanted(await call<Description>(path, body, signal)) : wanted;
      const reply = await call<{ clause: string }>(path, { ...body, edit: made }, signal);
      latest.current.clause = reply.clause;
      if (reply.clause !== body.clause) latest.current.change(reply.clause);
      return reply.clause;
    });
    queue.current = done.catch(() => undefined);
    // One that can be stopped may take minutes.
    if (!signal) saveAfter(done);
    return done;
  };
  return { ...answer, edit };
}
