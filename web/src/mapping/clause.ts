import type { StepSite } from '../expressions/site';

/** An editor of one clause of a step, such as `mapColumn(...)`. */
export interface ClauseEditorProps {
  site: StepSite;
  /** The whole clause as the script has it; empty if the step has none. */
  value: string;
  /** The new clause, which always parses; empty to remove it. */
  onChange: (text: string) => void;
}
