import { useReactFlow, useStore } from '@xyflow/react';
import { useEffect, useEffectEvent } from 'react';
import type { Box } from './layout';

const margin = 44;
const smallestReadableZoom = 0.72;

/** The shift that brings the range from `start` to `end` into view. */
function shiftInto(start: number, end: number, room: number): number {
  return start < 0 ? margin - start : end > room ? room - margin - end : 0;
}

/** Fits the graph to the view as far as it stays readable, and keeps the selected node in view. */
export function useFraming(boxes: Map<string, Box>, selected: string | undefined): void {
  const flow = useReactFlow();
  const width = useStore((state) => state.width);
  const height = useStore((state) => state.height);
  const isReady = useStore((state) => state.panZoom !== null && state.width > 0);
  const all = [...boxes.values()];
  const right = Math.max(0, ...all.map((box) => box.x + box.width));
  const bottom = Math.max(0, ...all.map((box) => box.y + box.height));

  const frame = useEffectEvent((isNewExtent: boolean) => {
    let { x, y, zoom } = flow.getViewport();
    const fitting = Math.min(1, (width - 2 * margin) / right, (height - 2 * margin) / bottom);
    if (isNewExtent && (fitting >= smallestReadableZoom || (x === 0 && y === 0))) {
      zoom = Math.max(fitting, smallestReadableZoom);
      const first = all.reduce((best, box) => (box.x < best.x ? box : best));
      x = Math.max(margin, (width - right * zoom) / 2);
      y = bottom * zoom < height ? (height - bottom * zoom) / 2 : Math.min(margin, height / 2 - first.y * zoom);
    }
    const box = selected === undefined ? undefined : boxes.get(selected);
    if (box) {
      x += shiftInto(x + box.x * zoom, x + (box.x + box.width) * zoom, width);
      y += shiftInto(y + box.y * zoom, y + (box.y + box.height) * zoom, height);
    }
    void flow.setViewport({ x, y, zoom });
  });

  useEffect(() => {
    if (isReady && right > 0) frame(true);
  }, [isReady, right, bottom, width, height]);
  useEffect(() => {
    if (isReady && selected !== undefined && right > 0) frame(false);
  }, [isReady, selected, right]);
}
