/** A step of a data flow. Its expressions and mappings see the step's input. */
export interface StepSite {
  flow: string;
  step: string;
  /** The plain values that the preview gives the flow's parameters. */
  parameters?: Record<string, string>;
  /** Which of several inputs is meant, from 0. By default, all. */
  input?: number;
}

export interface FlowSite extends StepSite {
  language: 'flow';
  /** Set inside `each(match(CONDITION), NAME = VALUE)`. */
  pattern?: 'condition' | 'name' | 'value';
  /** The pattern's hierarchy level, and whether it goes down to the leaves. */
  level?: string;
  isDeep?: boolean;
}

/** A string of a definition, which is an expression if it has an `@`. */
export interface PipelineSite {
  language: 'pipeline';
  kind: 'pipeline' | 'dataset' | 'linkedService' | 'trigger';
  name: string;
  activity?: string;
}

export type ExpressionSite = FlowSite | PipelineSite;
