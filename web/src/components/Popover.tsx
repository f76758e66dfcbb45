import { type ReactNode, useId, useLayoutEffect, useRef, useState } from 'react';
import { Button, type ButtonProps, IconButton } from './Button';

export interface PopoverTrigger extends Pick<ButtonProps, 'icon' | 'variant' | 'disabled' | 'className'> {
  label: string;
  /** The button shows its icon alone. */
  isIconOnly?: boolean;
}

interface PopoverProps extends PopoverTrigger {
  role?: 'dialog' | 'menu';
  children: (close: () => void) => ReactNode;
}

const margin = 6;

/** Below its button if there is room, and else wherever it fits. */
function placeBeside(panel: HTMLElement, button: HTMLElement): void {
  const { left, right, top, bottom } = button.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = panel;
  const x = left + width + margin < innerWidth ? left : right - width;
  const fitsBelow = bottom + height + 2 * margin < innerHeight;
  const y = fitsBelow ? bottom + margin : top - height - margin;
  panel.style.left = `${Math.max(margin, x)}px`;
  panel.style.top = `${y < margin ? Math.max(margin, innerHeight - height - margin) : y}px`;
}

/** A button, and a panel that closes on Escape or a click elsewhere. */
export function Popover({ label, isIconOnly, role = 'dialog', children, ...look }: PopoverProps) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const panel = useRef<HTMLDivElement>(null);
  const [isOpen, setOpen] = useState(false);

  useLayoutEffect(() => {
    if (!isOpen || !panel.current || !button.current) return;
    placeBeside(panel.current, button.current);
    (panel.current.querySelector<HTMLElement>('input, button:enabled') ?? panel.current).focus();
  }, [isOpen]);

  const trigger = { ...look, ref: button, popoverTarget: id, 'aria-haspopup': role, 'aria-expanded': isOpen };
  return (
    <>
      {isIconOnly ? <IconButton label={label} {...trigger} /> : <Button {...trigger}>{label}</Button>}
      <div
        ref={panel}
        id={id}
        popover="auto"
        className="popover nowheel nopan"
        role={role}
        aria-label={isOpen ? label : undefined}
        tabIndex={-1}
        onClick={(event) => event.stopPropagation()}
        onKeyDown={(event) => event.stopPropagation()}
        onToggle={(event) => event.target === event.currentTarget && setOpen(event.newState === 'open')}
      >
        {isOpen && children(() => panel.current?.hidePopover())}
      </div>
    </>
  );
}
