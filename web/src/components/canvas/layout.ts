import { Graph, layout } from '@dagrejs/dagre';
import { useMemo } from 'react';
import { type CanvasEdge, type CanvasNode, inputsOf, outputsOf, type Port, sizeOf } from './model';

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Where an edge passes a column of nodes. */
export interface Lane {
  left: number;
  right: number;
  y: number;
}

export interface Layout {
  boxes: Map<string, Box>;
  /** For each edge, in their order. */
  lanes: Lane[][];
}

type Link = [source: string, target: string, sourcePort: number, targetPort: number];
type Shape = [nodes: [id: string, size: { width: number; height: number }][], links: Link[]];

/** The targets of one node lie in the order of its ports. No node is put below one that is already to be below it. */
function portOrder(links: Link[], placed: Set<string>): { left: string; right: string }[] {
  const sorted = links.toSorted(
    ([source, , port], [other, , otherPort]) => source.localeCompare(other) || port - otherPort,
  );
  return sorted.flatMap(([source, right, port], index) => {
    const [sourceAbove, left = right, portAbove] = sorted[index - 1] ?? [];
    if (sourceAbove !== source || portAbove === port || left === right || placed.has(right)) return [];
    placed.add(left).add(right);
    return { left, right };
  });
}

function arrange([nodes, named]: Shape): Layout {
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: 40, ranksep: 76 });
  // By number, since the library keeps nodes in an object, and a user may call one `constructor`.
  const keys = new Map(nodes.map(([id], index) => [id, `n${index}`]));
  nodes.forEach(([, size], index) => graph.setNode(`n${index}`, { ...size }));
  const links = named.map(([source, target, ...ports]): Link => [
    keys.get(source) ?? '',
    keys.get(target) ?? '',
    ...ports,
  ]);
  const known = links.filter(([from, to]) => from && to);
  for (const [from, to] of known) graph.setEdge(from, to, {});
  const backwards = known.map(([from, to, output, input]): Link => [to, from, input, output]);
  const placed = new Set<string>();
  layout(graph, { constraints: [...portOrder(known, placed), ...portOrder(backwards, placed)] });

  const columnWidths = new Map<number, number>();
  const boxes = nodes.map(([id, size], index): [string, Box] => {
    const centre = graph.node(`n${index}`) as Box;
    columnWidths.set(centre.x, Math.max(size.width, columnWidths.get(centre.x) ?? 0));
    return [id, { x: centre.x - size.width / 2, y: centre.y - size.height / 2, ...size }];
  });
  const lanes = links.map(([from, to]) => {
    const { points = [] } = (graph.edge(from, to) ?? {}) as { points?: Box[] };
    return points.slice(1, -1).flatMap(({ x, y }) => {
      const width = columnWidths.get(x);
      return width ? { left: x - width / 2, right: x + width / 2, y } : [];
    });
  });
  return { boxes: new Map(boxes), lanes };
}

/** From left to right. It is worked out again only when the graph's shape changes. */
export function useLayout(nodes: readonly CanvasNode[], edges: readonly CanvasEdge[]): Layout {
  const outputs = new Map(nodes.map((node) => [node.id, outputsOf(node)]));
  const inputs = new Map(nodes.map((node) => [node.id, inputsOf(node)]));
  const placeOf = (port?: string, ports: readonly Port[] = []) => ports.findIndex(({ id }) => id === port);
  const shape = JSON.stringify([
    nodes.map((node) => [node.id, sizeOf(node)]),
    edges.map(({ source, target, sourcePort, targetPort }) => [
      source,
      target,
      placeOf(sourcePort, outputs.get(source)),
      placeOf(targetPort, inputs.get(target)),
    ]),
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
