import { CircleAlert, CircleDashed, GripVertical, Plus, Trash2, TriangleAlert, Unlink, Workflow } from 'lucide-react';
import { memo, type ReactNode, useDeferredValue } from 'react';
import {
  Badge,
  Button,
  Canvas,
  type CanvasEdge,
  type CanvasNode,
  dragItem,
  type DropTarget,
  EmptyState,
  IconButton,
  type Tone,
} from '../../components';
import { useFormat, useLabel } from '../../i18n';
import { useFlow } from '../context';
import { useText } from '../messages';
import {
  entryOf,
  type FlowEdit,
  type FlowStatus,
  type Link,
  type Palette,
  type Step,
  stepOfStream,
  type StepStatus,
} from '../model';
import { lookOf } from './looks';
import { StepPalette } from './StepPalette';

type OnEdit = (edit: FlowEdit) => void;

const marks = {
  error: [CircleAlert, 'danger'],
  unfinished: [CircleDashed, 'warning'],
  noData: [CircleDashed, 'neutral'],
  warning: [TriangleAlert, 'warning'],
} as const;

function markOf(status: StepStatus | undefined): keyof typeof marks | undefined {
  if (!status || status.state === 'waiting') return undefined;
  if (status.state !== 'ok') return status.state;
  return status.diagnostics.length > 0 ? 'warning' : undefined;
}

function Mark({ mark }: { mark: keyof typeof marks }) {
  const t = useText();
  const [Icon, tone] = marks[mark];
  return (
    <Badge tone={tone}>
      <Icon size={12} />
      {t(mark)}
    </Badge>
  );
}

function StepActions({ step, onEdit }: { step: Step; onEdit: OnEdit }) {
  const t = useText();
  return (
    <>
      {step.outputs.map((stream) => (
        <StepPalette
          key={stream}
          label={t('addAfter', { stream })}
          icon={<Plus />}
          isIconOnly
          needsInput
          onPick={(operation) => onEdit({ action: 'add', operation, after: stream })}
        />
      ))}
      {step.operation !== 'source' && (
        <span className="step-grip" title={t('moveStep', { step: step.name })} {...dragItem(`move ${step.name}`)}>
          <GripVertical />
        </span>
      )}
      <IconButton
        label={t('deleteStep', { step: step.name })}
        icon={<Trash2 />}
        onClick={() => onEdit({ action: 'remove', step: step.name })}
      />
    </>
  );
}

function LinkActions({ stream, link, onEdit }: { stream: string; link: Link; onEdit: OnEdit }) {
  const t = useText();
  return (
    <>
      <StepPalette
        label={t('insertBetween', { stream, step: link.step })}
        icon={<Plus />}
        isIconOnly
        needsInput
        onPick={(operation) => onEdit({ action: 'add', operation, into: link })}
      />
      <IconButton
        label={t('disconnect', { stream, step: link.step })}
        icon={<Unlink />}
        onClick={() => onEdit({ action: 'disconnect', link })}
      />
    </>
  );
}

const idOfLink = ({ step, input }: Link) => `${step} ${input}`;

/** The line to a cache's reader is no link. */
function linkOf(edge: string | undefined): Link | undefined {
  const [step, input] = edge?.split(' ') ?? [];
  return step && input && input !== 'cache' ? { step, input: Number(input) } : undefined;
}

interface Selecting {
  selected: string | undefined;
  onSelect: (step: string | undefined) => void;
  onEdit: OnEdit;
}

interface DrawingProps extends Selecting {
  steps: Step[];
  palette: Palette;
  status: FlowStatus | undefined;
  canEdit: boolean;
}

const Drawing = memo(function Drawing({ steps, palette, status, canEdit, selected, onSelect, onEdit }: DrawingProps) {
  const t = useText();
  const label = useLabel();
  const format = useFormat();
  const byName = new Map(steps.map((step) => [step.name, step]));
  const caches = new Set(steps.flatMap((step) => step.caches));

  const nodeOf = (step: Step): CanvasNode => {
    const kind = palette.steps.find(({ operation }) => operation === step.operation);
    const mark = markOf(entryOf(status?.steps, step.name));
    const free = step.inputs.length < (kind?.mostInputs ?? 0) ? 1 : 0;
    const inputs = Math.max(step.inputs.length + free, kind?.fewestInputs ?? 0, Math.min(step.caches.length, 1));
    const state: Tone | undefined = mark === 'error' ? 'danger' : undefined;
    return {
      id: step.name,
      title: step.name,
      subtitle: [label(kind?.label) || step.operation, step.summary].filter(Boolean).join(' · '),
      ...lookOf(step.operation),
      state,
      badge: mark && <Mark mark={mark} />,
      actions: canEdit && step.name === selected && <StepActions step={step} onEdit={onEdit} />,
      inputs: Array.from({ length: inputs }, (_, input) => ({ id: String(input) })),
      outputs: (caches.has(step.name) ? [step.name] : step.outputs).map((stream) => ({ id: stream, label: stream })),
    };
  };
  const edgesOf = (step: Step): CanvasEdge[] => [
    ...step.inputs.flatMap((stream, input) => {
      const giver = byName.get(stepOfStream(stream));
      if (!giver?.outputs[0]) return [];
      const link = { step: step.name, input };
      const count = entryOf(status?.counts, stream);
      const words = [giver.outputs.length > 1 && stream.split('@')[1], count !== undefined && format.number(count)];
      return {
        id: idOfLink(link),
        source: giver.name,
        sourcePort: giver.outputs.includes(stream) ? stream : giver.outputs[0],
        target: step.name,
        targetPort: String(input),
        label: words.filter(Boolean).join(' · '),
        actions: canEdit && <LinkActions stream={stream} link={link} onEdit={onEdit} />,
      };
    }),
    ...step.caches
      .filter((cache) => byName.has(cache))
      .map((cache) => ({ id: `${step.name} cache ${cache}`, source: cache, target: step.name, isDashed: true })),
  ];

  const onDropItem = (item: string, target: DropTarget) => {
    const [action, name = ''] = item.split(' ');
    const into = linkOf(target.edge);
    if (action === 'add') onEdit({ action, operation: name, into, after: byName.get(target.node ?? '')?.outputs[0] });
    else if (into) onEdit({ action: 'move', step: name, into });
  };
  const onDelete = ({ node, edge }: DropTarget) => {
    const link = linkOf(edge);
    if (node !== undefined) onEdit({ action: 'remove', step: node });
    else if (link) onEdit({ action: 'disconnect', link });
  };
  return (
    <Canvas
      label={t('canvas')}
      nodes={steps.map(nodeOf)}
      edges={steps.flatMap(edgesOf)}
      selected={selected}
      onSelect={onSelect}
      {...(canEdit && {
        onDropItem,
        onDelete,
        onConnect: ({ source, sourcePort, target, targetPort }) =>
          onEdit({ action: 'connect', stream: sourcePort ?? source, step: target, input: Number(targetPort ?? 0) }),
      })}
    >
      {canEdit && steps.length === 0 && (
        <EmptyState
          icon={<Workflow />}
          tone="accent"
          title={t('emptyTitle')}
          actions={
            <Button variant="primary" icon={<Plus />} onClick={() => onEdit({ action: 'add', operation: 'source' })}>
              {t('addSource')}
            </Button>
          }
        >
          {t('emptyHelp')}
        </EmptyState>
      )}
    </Canvas>
  );
});

/** Its children are tools, for the top corner. */
export function FlowCanvas({ children, ...selecting }: Selecting & { children: ReactNode }) {
  const t = useText();
  const { outline, palette, status } = useFlow();
  const canEdit = outline.problem === undefined;
  // Drawing a hundred steps must not hold up the typing or the preview.
  const drawn = { steps: useDeferredValue(outline.steps), status: useDeferredValue(status) };
  return (
    <div className="flow-canvas fill" data-stale={!canEdit}>
      <div className="flow-tools row">{children}</div>
      <Drawing {...drawn} {...selecting} palette={palette} canEdit={canEdit} />
      <div className="flow-canvas-note">
        {!canEdit && <Badge tone="danger">{t('brokenScript')}</Badge>}
        {status?.isSample && <Badge title={t('sampleHelp')}>{t('countsOfSample')}</Badge>}
      </div>
    </div>
  );
}
