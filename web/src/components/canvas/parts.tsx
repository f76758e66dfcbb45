import {
  BaseEdge,
  type Edge,
  EdgeLabelRenderer,
  type EdgeProps,
  getBezierPath,
  Handle,
  type Node,
  type NodeProps,
  Position,
} from '@xyflow/react';
import type { Lane } from './layout';
import { type CanvasEdge, type CanvasNode, inputsOf, outputsOf, type Port, portPlace } from './model';

export type DrawnNode = Node<{ node: CanvasNode; isDropTarget: boolean }>;
export type DrawnEdge = Edge<{ edge: CanvasEdge; lanes: Lane[]; isDropTarget: boolean; isHovered: boolean }>;

function Ports({
  ports,
  type,
  isConnectable,
}: {
  ports: readonly Port[];
  type: 'source' | 'target';
  isConnectable: boolean;
}) {
  return ports.map((port, index) => (
    <Handle
      key={port.id}
      id={port.id}
      type={type}
      position={type === 'source' ? Position.Right : Position.Left}
      isConnectable={isConnectable}
      title={port.label}
      data-tone={port.tone ?? 'neutral'}
      style={{ top: `${100 * portPlace(index, ports.length)}%` }}
    />
  ));
}

export function NodeCard({ data: { node, isDropTarget }, selected, isConnectable }: NodeProps<DrawnNode>) {
  return (
    <div className="canvas-node" data-tone={node.state} data-marked={selected || isDropTarget}>
      <div className="canvas-node-head">
        {node.icon && (
          <span className="canvas-node-icon" data-tone={node.tone ?? 'accent'}>
            {node.icon}
          </span>
        )}
        <span className="canvas-node-names">
          <span className="canvas-node-title truncate" title={node.title}>
            {node.title}
          </span>
          {node.subtitle && <span className="canvas-node-subtitle truncate">{node.subtitle}</span>}
        </span>
      </div>
      {node.content}
      {node.badge && <span className="canvas-node-badge">{node.badge}</span>}
      {selected && node.actions && <div className="canvas-node-actions nodrag nopan">{node.actions}</div>}
      <Ports ports={inputsOf(node)} type="target" isConnectable={isConnectable} />
      <Ports ports={outputsOf(node)} type="source" isConnectable={isConnectable} />
    </div>
  );
}

/** The path, and the place for its label. */
function routeOf(ends: EdgeProps<DrawnEdge>, lanes: Lane[]): [path: string, x: number, y: number, ...number[]] {
  const middle = lanes[Math.floor(lanes.length / 2)];
  if (!middle) return getBezierPath(ends);
  let from = { sourceX: ends.sourceX, sourceY: ends.sourceY };
  let path = '';
  for (const { left, right, y } of lanes) {
    path += `${getBezierPath({ ...ends, ...from, targetX: left, targetY: y })[0]} H${right} `;
    from = { sourceX: right, sourceY: y };
  }
  return [path + getBezierPath({ ...ends, ...from })[0], (middle.left + middle.right) / 2, middle.y];
}

export function EdgeLine(props: EdgeProps<DrawnEdge>) {
  if (!props.data) return null;
  const [path, x, y] = routeOf(props, props.data.lanes);
  const { edge, isDropTarget, isHovered } = props.data;
  const { targetX, targetY } = props;
  const isMarked = props.selected || isDropTarget;
  return (
    <g className="canvas-edge" data-tone={edge.tone} data-marked={isMarked} data-dashed={edge.isDashed}>
      <BaseEdge path={path} interactionWidth={28} />
      <path className="canvas-arrow" d={`M${targetX},${targetY} l-7,-4 v8 z`} />
      {(edge.label || edge.actions) && (
        <EdgeLabelRenderer>
          <div
            className="canvas-edge-middle nopan"
            data-edge={edge.id}
            data-active={isMarked || isHovered}
            style={{ left: x, top: y }}
          >
            {edge.label && <span className="canvas-edge-label">{edge.label}</span>}
            {edge.actions && <span className="canvas-edge-actions">{edge.actions}</span>}
          </div>
        </EdgeLabelRenderer>
      )}
    </g>
  );
}
