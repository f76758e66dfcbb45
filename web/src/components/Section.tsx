import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';

interface SectionProps {
  title: string;
  actions?: ReactNode;
  /** If set, the title folds and unfolds it. */
  startsOpen?: boolean;
  children: ReactNode;
}

/** A titled part of a form or a panel. */
export function Section({ title, actions, startsOpen, children }: SectionProps) {
  const [isOpen, setOpen] = useState(startsOpen ?? true);
  return (
    <section className="section stack">
      <div className="section-header">
        <h2>
          {startsOpen === undefined ? (
            title
          ) : (
            <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
              <ChevronRight />
              {title}
            </button>
          )}
        </h2>
        {actions && <div className="row">{actions}</div>}
      </div>
      {isOpen && children}
    </section>
  );
}

export function Toolbar({ label, children }: { label?: string; children: ReactNode }) {
  return (
    <div className="toolbar" role="group" aria-label={label}>
      {children}
    </div>
  );
}
