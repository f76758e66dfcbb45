import '@xyflow/react/dist/base.css';
import './canvas.css';
import { Background, Panel, Position, ReactFlow, ReactFlowProvider, useReactFlow } from '@xyflow/react';
import { Maximize, Minus, Plus } from 'lucide-react';
import { type DragEvent, type KeyboardEvent, type ReactNode, useMemo, useState } from 'react';
import { IconButton } from '../Button';
import { useText } from '../messages';
import { type Box, neighbourOf, useLayout } from './layout';
import { type CanvasEdge, type CanvasNode, type Connection, inputsOf, outputsOf, type Port, portPlace } from './model';
import { type DrawnEdge, type DrawnNode, EdgeLine, NodeCard } from './parts';
import { useFraming } from './useFraming';

/** Ids. Neither is set for the empty canvas. */
export interface DropTarget {
  node?: string;
  edge?: string;
}

export interface CanvasProps {
  label: string;
  nodes: readonly CanvasNode[];
  edges: readonly CanvasEdge[];
  selected?: string;
  onSelect?: (node: string | undefined) => void;
  /** On a double click, or Enter on the selected node. */
  onOpen?: (node: string) => void;
  onConnect?: (connection: Connection) => void;
  /** On the Delete key. */
  onDelete?: (target: DropTarget) => void;
  /** For what `dragItem` made draggable. */
  onDropItem?: (item: string, target: DropTarget) => void;
  /** Laid over the graph: an empty state, say. */
  children?: ReactNode;
}

const itemType = 'application/x-millrace-item';
const nodeTypes = { default: NodeCard };
const edgeTypes = { default: EdgeLine };
const portSize = 10;

/** The props of an element that can be dragged to a canvas. */
export function dragItem(item: string) {
  return { draggable: true, onDragStart: (event: DragEvent) => event.dataTransfer.setData(itemType, item) };
}

/** Stated, so that an edge need not wait for its nodes to be drawn and measured. */
function handlesOf(ports: readonly Port[], type: 'source' | 'target', { width, height }: Box) {
  return ports.map(({ id }, index) => ({
    id,
    type,
    position: type === 'source' ? Position.Right : Position.Left,
    x: (type === 'source' ? width : 0) - portSize / 2,
    y: height * portPlace(index, ports.length) - portSize / 2,
    width: portSize,
    height: portSize,
  }));
}

function targetAt(target: EventTarget): DropTarget {
  const element = target as Element;
  const idOf = (selector: string, attribute: string) => element.closest(selector)?.getAttribute(attribute) ?? undefined;
  return {
    node: idOf('.react-flow__node', 'data-id'),
    edge: idOf('.react-flow__edge', 'data-id') ?? idOf('[data-edge]', 'data-edge'),
  };
}

function Graph(props: CanvasProps) {
  const { label, nodes, edges, selected, onSelect, onOpen, onConnect, onDelete, onDropItem, children } = props;
  const t = useText();
  const flow = useReactFlow();
  const { boxes, lanes } = useLayout(nodes, edges);
  const [selectedEdge, setSelectedEdge] = useState<string>();
  const [hoveredEdge, setHoveredEdge] = useState<string>();
  const [dropTarget, setDropTarget] = useState<DropTarget>({});
  useFraming(boxes, selected);

  const drawnNodes = useMemo(
    () =>
      nodes.flatMap((node): DrawnNode[] => {
        const box = boxes.get(node.id);
        if (!box) return [];
        const { x, y, ...size } = box;
        const handles = [...handlesOf(inputsOf(node), 'target', box), ...handlesOf(outputsOf(node), 'source', box)];
        const data = { node, isDropTarget: node.id === dropTarget.node };
        const state = { selected: node.id === selected, ariaLabel: node.title };
        return [{ id: node.id, position: { x, y }, ...size, measured: size, handles, data, ...state }];
      }),
    [nodes, boxes, selected, dropTarget.node],
  );
  const drawnEdges = useMemo(() => {
    const titles = new Map(nodes.map((node) => [node.id, node.title]));
    return edges.map((edge, index): DrawnEdge => ({
      id: edge.id,
      source: edge.source,
      target: edge.target,
      sourceHandle: edge.sourcePort,
      targetHandle: edge.targetPort,
      selected: edge.id === selectedEdge,
      ariaLabel: t('edge', { source: titles.get(edge.source) ?? '', target: titles.get(edge.target) ?? '' }),
      data: {
        edge,
        lanes: lanes[index] ?? [],
        isDropTarget: edge.id === dropTarget.edge,
        isHovered: edge.id === hoveredEdge,
      },
    }));
  }, [nodes, edges, lanes, selectedEdge, hoveredEdge, dropTarget.edge, t]);

  const select = ({ node, edge }: DropTarget) => {
    setSelectedEdge(edge);
    if (edge === undefined) onSelect?.(node);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (!(event.target as Element).matches('.react-flow__node, .react-flow__edge')) return;
    const target = targetAt(event.target);
    const next = target.node === undefined ? undefined : neighbourOf(boxes, target.node, event.key);
    if (next !== undefined) {
      select({ node: next });
      const selector = `.react-flow__node[data-id="${CSS.escape(next)}"]`;
      event.currentTarget.querySelector<HTMLElement>(selector)?.focus({ preventScroll: true });
    } else if (event.key === 'Delete' || event.key === 'Backspace') {
      onDelete?.(target);
    } else if (event.key === 'Enter' && selected !== undefined && target.node === selected) {
      onOpen?.(selected);
    } else if (event.key === 'Enter' || event.key === ' ') {
      select(target);
    }
  };
  const onDragOver = (event: DragEvent) => {
    if (!onDropItem || !event.dataTransfer.types.includes(itemType)) return;
    event.preventDefault();
    const target = targetAt(event.target);
    if (target.node !== dropTarget.node || target.edge !== dropTarget.edge) setDropTarget(target);
  };
  const onDrop = (event: DragEvent) => {
    const item = event.dataTransfer.getData(itemType);
    setDropTarget({});
    if (item) onDropItem?.(item, targetAt(event.target));
  };

  return (
    <section
      className="canvas"
      aria-label={label}
      onKeyDown={onKeyDown}
      onDragOver={onDragOver}
      onDragLeave={() => setDropTarget({})}
      onDrop={onDrop}
    >
      <ReactFlow
        nodes={drawnNodes}
        edges={drawnEdges}
        nodeTypes={nodeTypes}
        edgeTypes={edgeTypes}
        nodesDraggable={false}
        nodesConnectable={onConnect !== undefined}
        connectionRadius={48}
        deleteKeyCode={null}
        selectionKeyCode={null}
        multiSelectionKeyCode={null}
        panActivationKeyCode={null}
        zoomOnDoubleClick={false}
        panOnScroll
        minZoom={0.05}
        maxZoom={1.5}
        proOptions={{ hideAttribution: true }}
        ariaLabelConfig={{
          'node.a11yDescription.default': t('nodeKeys'),
          'node.a11yDescription.keyboardDisabled': t('nodeKeys'),
          'edge.a11yDescription.default': t('edgeKeys'),
        }}
        onNodeClick={(_, node) => select({ node: node.id })}
        onNodeDoubleClick={(_, node) => onOpen?.(node.id)}
        onEdgeClick={(_, edge) => select({ edge: edge.id })}
        onEdgeMouseEnter={(_, edge) => setHoveredEdge(edge.id)}
        onEdgeMouseLeave={() => setHoveredEdge(undefined)}
        onPaneClick={() => select({})}
        onConnect={({ source, target, sourceHandle, targetHandle }) =>
          onConnect?.({ source, target, sourcePort: sourceHandle ?? undefined, targetPort: targetHandle ?? undefined })
        }
      >
        <Background gap={18} />
        <Panel position="bottom-right" className="canvas-controls">
          <IconButton label={t('zoomOut')} icon={<Minus />} onClick={() => void flow.zoomOut()} />
          <IconButton label={t('zoomIn')} icon={<Plus />} onClick={() => void flow.zoomIn()} />
          <IconButton label={t('fit')} icon={<Maximize />} onClick={() => void flow.fitView({ maxZoom: 1 })} />
        </Panel>
      </ReactFlow>
      {children && <div className="canvas-overlay">{children}</div>}
    </section>
  );
}

/** A graph that lays itself out. It holds none of its own: each change is asked of its owner. */
export function Canvas(props: CanvasProps) {
  return (
    <ReactFlowProvider>
      <Graph {...props} />
    </ReactFlowProvider>
  );
}
