import { type KeyboardEvent, type PointerEvent, type ReactNode, useRef, useState } from 'react';
import { useText } from './messages';

interface SplitPaneProps {
  /** The size is remembered under this name. */
  id: string;
  /** `row` puts the panes side by side. */
  direction: 'row' | 'column';
  /** The pane that has a size in pixels; the other takes the rest. */
  sized?: 'first' | 'second';
  initialSize: number;
  minimumSize?: number;
  /** If one is null or false, the other has all the room. */
  children: [ReactNode, ReactNode];
}

export function SplitPane({
  id,
  direction,
  sized = 'second',
  initialSize,
  minimumSize = 120,
  children,
}: SplitPaneProps) {
  const t = useText();
  const storageKey = `millrace.size.${id}`;
  const container = useRef<HTMLDivElement>(null);
  const [chosenSize, setSize] = useState(() => Number(localStorage.getItem(storageKey)));
  const size = chosenSize || initialSize;
  const isRow = direction === 'row';

  const resize = (wanted: number) => {
    const room = (isRow ? container.current?.clientWidth : container.current?.clientHeight) ?? 0;
    const next = Math.round(Math.max(minimumSize, Math.min(wanted, room - minimumSize)));
    setSize(next);
    localStorage.setItem(storageKey, String(next));
  };
  const drag = ({ currentTarget, pointerId, clientX, clientY }: PointerEvent) => {
    const box = container.current?.getBoundingClientRect();
    if (!box || !currentTarget.hasPointerCapture(pointerId)) return;
    if (sized === 'first') resize(isRow ? clientX - box.left : clientY - box.top);
    else resize(isRow ? box.right - clientX : box.bottom - clientY);
  };
  const nudge = ({ key }: KeyboardEvent) => {
    const step = { ArrowLeft: -24, ArrowUp: -24, ArrowRight: 24, ArrowDown: 24 }[key];
    if (step) resize(size + (sized === 'first' ? step : -step));
  };

  const [first, second] = children;
  const isSplit = Boolean(first && second);
  // In a small window, the other pane keeps a third of the room until the user says otherwise.
  const basis = chosenSize ? `${size}px` : `min(${size}px, 68%)`;
  const styleOf = (pane: typeof sized) => (isSplit && pane === sized ? { flex: `0 1 ${basis}` } : undefined);
  return (
    <div ref={container} className="split fill" data-direction={direction}>
      {first && (
        <div className="split-pane fill" style={styleOf('first')}>
          {first}
        </div>
      )}
      {isSplit && (
        <div
          className="split-handle"
          role="separator"
          aria-label={t('resize')}
          aria-orientation={isRow ? 'vertical' : 'horizontal'}
          aria-valuenow={size}
          aria-valuemax={isRow ? innerWidth : innerHeight}
          tabIndex={0}
          onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
          onPointerMove={drag}
          onKeyDown={nudge}
          onDoubleClick={() => resize(initialSize)}
        />
      )}
      {second && (
        <div className="split-pane fill" style={styleOf('second')}>
          {second}
        </div>
      )}
    </div>
  );
}
