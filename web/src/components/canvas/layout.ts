import { Graph, layout } from '@dagrejs/dagre';
import { useMemo } from 'react';
import { type CanvasEdge, type CanvasNode, sizeOf } from './model';

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

type Shape = [nodes: [id: string, size: { width: number; height: number }][], edges: [string, string][]];

function arrange([nodes, edges]: Shape): Map<string, Box> {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 40, ranksep: 76 });
  // By number, since the library keeps nodes in an object, and a user may call one `constructor`.
  const keys = new Map(nodes.map(([id], index) => [id, `n${index}`]));
  nodes.forEach(([, size], index) => graph.setNode(`n${index}`, { ...size }));
  for (const [source, target] of edges) {
    const [from, to] = [keys.get(source), keys.get(target)];
    if (from && to) graph.setEdge(from, to, {});
  }
  layout(graph);
  return new Map(
    nodes.map(([id, size], index) => {
      const centre = graph.node(`n${index}`) as Box;
      return [id, { x: centre.x - size.width / 2, y: centre.y - size.height / 2, ...size }];
    }),
  );
}

/** From left to right. It is worked out again only when the graph's shape changes. */
export function useLayout(nodes: readonly CanvasNode[], edges: readonly CanvasEdge[]): Map<string, Box> {
  const shape = JSON.stringify([
    nodes.map((node) => [node.id, sizeOf(node)]),
    edges.map((edge) => [edge.source, edge.target]),
  ] satisfies Shape);
  return useMemo(() => arrange(JSON.parse(shape) as Shape), [shape]);
}

const directions: Record<string, [number, number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** The nearest node in the direction of an arrow key. */
export function neighbourOf(boxes: Map<string, Box>, id: string, key: string): string | undefined {
  const from = boxes.get(id);
  const direction = directions[key];
  if (!from || !direction) return undefined;
  let nearest: string | undefined;
  let least = Infinity;
  for (const [other, box] of boxes) {
    const across = box.x + box.width / 2 - from.x - from.width / 2;
    const down = box.y + box.height / 2 - from.y - from.height / 2;
    const ahead = across * direction[0] + down * direction[1];
    const distance = ahead + 2 * Math.abs(across * direction[1] + down * direction[0]);
    if (ahead > 1 && distance < least) [nearest, least] = [other, distance];
  }
  return nearest;
}
