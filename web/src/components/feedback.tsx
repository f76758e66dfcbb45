import { CircleAlert, CircleCheck, Info, LoaderCircle, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Diagnostic } from '../api/types';
import { Button } from './Button';
import { DiagnosticList } from './DiagnosticList';
import { useText } from './messages';

export type Tone = 'neutral' | 'accent' | 'info' | 'success' | 'warning' | 'danger' | 'violet';

export function Badge({ tone = 'neutral', title, children }: { tone?: Tone; title?: string; children: ReactNode }) {
  return (
    <span className="badge" data-tone={tone} title={title}>
      {children}
    </span>
  );
}

const toneIcons: Partial<Record<Tone, ReactNode>> = {
  success: <CircleCheck />,
  warning: <TriangleAlert />,
  danger: <CircleAlert />,
};

interface BannerProps {
  tone?: Tone;
  actions?: ReactNode;
  children: ReactNode;
}

/** A line that says something of all that is below it. */
export function Banner({ tone = 'info', actions, children }: BannerProps) {
  return (
    <div className="banner" data-tone={tone} role={tone === 'danger' ? 'alert' : 'status'}>
      {toneIcons[tone] ?? <Info />}
      <div className="banner-text">{children}</div>
      {actions}
    </div>
  );
}

export function Spinner({ label }: { label?: string }) {
  const t = useText();
  return <LoaderCircle className="spinner" role="img" aria-hidden={false} aria-label={label ?? t('loading')} />;
}

interface EmptyStateProps {
  icon?: ReactNode;
  title: string;
  tone?: Tone;
  actions?: ReactNode;
  /** What to do next. */
  children?: ReactNode;
}

export function EmptyState({ icon, title, tone = 'neutral', actions, children }: EmptyStateProps) {
  return (
    <div className="empty-state">
      {icon && (
        <div className="empty-state-icon" data-tone={tone}>
          {icon}
        </div>
      )}
      <p className="empty-state-title">{title}</p>
      {children && <div className="empty-state-text">{children}</div>}
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

export function ErrorState({ title, error, onRetry }: { title?: string; error: Diagnostic; onRetry?: () => void }) {
  const t = useText();
  return (
    <EmptyState
      icon={<CircleAlert />}
      tone="danger"
      title={title ?? t('failed')}
      actions={onRetry && <Button onClick={onRetry}>{t('retry')}</Button>}
    >
      <div role="alert">
        <DiagnosticList diagnostics={[error]} />
      </div>
    </EmptyState>
  );
}
