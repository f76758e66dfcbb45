import { useVirtualizer } from '@tanstack/react-virtual';
import { type ComponentProps, type ReactNode, useEffect, useRef } from 'react';

interface VirtualListProps extends Omit<ComponentProps<'div'>, 'children'> {
  count: number;
  /** Of most rows. Each is measured once it is shown. */
  rowHeight: number;
  /** The row to scroll to, whenever this changes. */
  revealed?: number;
  rowRole?: string;
  children: (index: number) => ReactNode;
}

/** Draws only the rows that are in view. */
export function VirtualList({ count, rowHeight, revealed, rowRole, children, ...rest }: VirtualListProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
  });
  useEffect(() => {
    if (revealed !== undefined) rows.scrollToIndex(revealed);
  }, [rows, revealed]);

  return (
    <div ref={scroller} className="virtual-list" {...rest}>
      <div style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ index, start }) => (
          <div key={index} ref={rows.measureElement} data-index={index} role={rowRole} style={{ top: start }}>
            {children(index)}
          </div>
        ))}
      </div>
    </div>
  );
}
