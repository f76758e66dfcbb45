import { createContext, type ReactNode, use } from 'react';
import { createPortal } from 'react-dom';

export const HeaderSlot = createContext<HTMLElement | null>(null);

/** Puts an editor's own buttons, such as Run, in the header above it. */
export function HeaderActions({ children }: { children: ReactNode }) {
  const slot = use(HeaderSlot);
  return slot && createPortal(children, slot);
}
