import { type ReactNode, useLayoutEffect, useRef } from 'react';

const gap = 6;

/** Above its editor, where it hides neither the suggestions nor the next field. Without room there, below. */
function place(panel: HTMLElement, anchor: HTMLElement): void {
  const { left, top, bottom } = anchor.getBoundingClientRect();
  const above = top - panel.offsetHeight - gap;
  panel.style.left = `${Math.max(gap, Math.min(left, innerWidth - panel.offsetWidth - gap))}px`;
  panel.style.top = `${above < gap ? bottom + gap : above}px`;
}

/** Floats over the page, so that a form does not jump as the focus moves. Clicks go through it. */
export function HelpPanel({ anchor, children }: { anchor: HTMLElement; children: ReactNode }) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const panel = element.current;
    if (!panel) return;
    const follow = () => place(panel, anchor);
    const observer = new ResizeObserver(follow);
    panel.showPopover();
    observer.observe(panel);
    observer.observe(anchor);
    addEventListener('scroll', follow, true);
    return () => {
      observer.disconnect();
      removeEventListener('scroll', follow, true);
    };
  }, [anchor]);
  return (
    <div ref={element} popover="manual" className="expression-help">
      {children}
    </div>
  );
}
