import { AlarmClock, GitFork, Plug, Settings2, Table2, Workflow } from 'lucide-react';
import type { ResourceKind } from '../api/types';
import type { Tone } from '../components';

const looks = {
  pipeline: [Workflow, 'info'],
  dataflow: [GitFork, 'accent'],
  dataset: [Table2, 'success'],
  linkedService: [Plug, 'violet'],
  trigger: [AlarmClock, 'warning'],
  factory: [Settings2, 'neutral'],
} satisfies Record<ResourceKind, [unknown, Tone]>;

export function KindIcon({ kind }: { kind: ResourceKind }) {
  const [Icon, tone] = looks[kind];
  return <Icon className="kind-icon" data-kind={kind} data-tone={tone} />;
}
