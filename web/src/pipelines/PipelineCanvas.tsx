import { CircleAlert, TriangleAlert, Workflow, X } from 'lucide-react';
import { asText, getAt, type Json, type JsonPath } from '../api/json';
import {
  Badge,
  Canvas,
  type CanvasEdge,
  type CanvasNode,
  type DropTarget,
  EmptyState,
  IconButton,
} from '../components';
import { useLabel } from '../i18n';
import { StatusBadge, toneOf } from '../monitor/Status';
import { type PlacedDiagnostic, startsWith } from '../resources/model';
import { type ActivityType, bodiesOf, isSameName, nameOf, typeOf } from './activities';
import { ActivityActions } from './ActivityActions';
import { ActivityIcon } from './ActivityIcon';
import { Bodies, heightOfBodies } from './Bodies';
import { type Condition, conditions, conditionsOf, dependenciesOf, upstreamOf } from './dependencies';
import type { ListEditor } from './listEditor';
import { useText } from './messages';
import type { ActivityState } from './states';

interface PipelineCanvasProps {
  types: readonly ActivityType[];
  editor: ListEditor;
  outerPath: JsonPath | undefined;
  selected: number | undefined;
  problems: readonly PlacedDiagnostic[];
  states: ReadonlyMap<string, ActivityState>;
  isReadOnly: boolean;
  /** To an activity, or to a list. */
  onGo: (path: JsonPath) => void;
}

function ProblemBadge({ problems }: { problems: readonly PlacedDiagnostic[] }) {
  const t = useText();
  if (problems.length === 0) return null;
  const hasError = problems.some(({ severity }) => severity === 'error');
  const Icon = hasError ? CircleAlert : TriangleAlert;
  return (
    <Badge tone={hasError ? 'danger' : 'warning'} title={problems.map(({ message }) => message).join('\n')}>
      <Icon role="img" aria-hidden={false} aria-label={t('problems', { count: problems.length })} />
      {problems.length}
    </Badge>
  );
}

function linksOf(list: readonly Json[]) {
  return list.flatMap((activity, target) =>
    dependenciesOf(activity).flatMap((dependency) => {
      const source = list.findIndex((other) => isSameName(nameOf(other), upstreamOf(dependency)));
      const own = source < 0 ? [] : conditionsOf(dependency);
      return own.map((condition) => ({ id: `${source} ${target} ${condition}`, source, target, condition }));
    }),
  );
}

export function PipelineCanvas({
  types,
  editor,
  outerPath,
  selected,
  problems,
  states,
  isReadOnly,
  onGo,
}: PipelineCanvasProps) {
  const t = useText();
  const labelOf = useLabel();
  const { path } = editor;
  const outputs = conditions.map(({ id, tone }) => ({ id, tone, label: t(id) }));
  const links = linksOf(editor.list);
  const select = (index: number | undefined) => onGo(index === undefined ? path : [...path, index]);
  const remove = ({ node, edge }: DropTarget) => {
    const link = links.find(({ id }) => id === edge);
    if (link) editor.setCondition(link.source, link.target, link.condition, false);
    if (node === undefined) return;
    editor.remove(Number(node));
    select(undefined);
  };

  const nodes = editor.list.map((activity, index): CanvasNode => {
    const name = nameOf(activity);
    const type = typeOf(types, activity);
    const bodies = bodiesOf(types, activity);
    const state = states.get(name);
    const isInactive = isSameName(asText(getAt(activity, ['state'])), 'Inactive');
    const typeName = labelOf(type?.label) || asText(getAt(activity, ['type']));
    const open = (inside: JsonPath) => onGo([...path, index, ...inside]);
    return {
      id: String(index),
      title: name,
      subtitle: isInactive ? `${typeName} · ${t('inactive')}` : typeName,
      icon: <ActivityIcon type={type} />,
      tone: type && !isInactive ? type.tone : 'neutral',
      state: state && toneOf(state.status),
      outputs,
      width: 196,
      height: bodies.length > 0 ? 54 + heightOfBodies(bodies) : 64,
      content: <Bodies container={name} bodies={bodies} types={types} states={states} onOpen={open} />,
      badge: (
        <>
          <ProblemBadge problems={problems.filter((problem) => startsWith(problem.path, [...path, index]))} />
          {state && <StatusBadge status={state.status} count={state.count} />}
        </>
      ),
      actions: !isReadOnly && (
        <ActivityActions types={types} editor={editor} index={index} outerPath={outerPath} onSelect={select} />
      ),
    };
  });

  const edges = links.map(({ id, source, target, condition }): CanvasEdge => ({
    id,
    source: String(source),
    target: String(target),
    sourcePort: condition,
    tone: conditions.find((each) => each.id === condition)?.tone,
    isDashed: condition === 'Failed' || condition === 'Skipped',
    label: condition === 'Succeeded' ? undefined : t(condition),
    actions: !isReadOnly && <IconButton label={t('disconnect')} icon={<X />} onClick={() => remove({ edge: id })} />,
  }));

  return (
    <Canvas
      label={t('canvas')}
      nodes={nodes}
      edges={edges}
      selected={selected?.toString()}
      onSelect={(id) => select(id === undefined ? undefined : Number(id))}
      onOpen={(id) => onGo([...path, Number(id), ...(bodiesOf(types, editor.list[Number(id)])[0]?.path ?? [])])}
      onConnect={({ source, target, sourcePort }) =>
        editor.setCondition(Number(source), Number(target), sourcePort as Condition, true)
      }
      onDelete={remove}
    >
      {nodes.length === 0 && (
        <EmptyState icon={<Workflow />} title={t(path.length > 1 ? 'emptyBody' : 'emptyPipeline')}>
          {t('emptyHelp')}
        </EmptyState>
      )}
    </Canvas>
  );
}
