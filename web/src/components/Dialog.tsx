import { X } from 'lucide-react';
import { type ReactNode, useId, useLayoutEffect, useRef } from 'react';
import { createPortal } from 'react-dom';
import { Button, IconButton } from './Button';
import { useText } from './messages';

interface DialogProps {
  title: string;
  onClose: () => void;
  /** On Enter, and from a button with `type="submit"`. */
  onSubmit?: () => void;
  /** They follow a Cancel button. */
  actions?: ReactNode;
  size?: 'small' | 'medium' | 'large';
  children: ReactNode;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, onClose, onSubmit, actions, size = 'small', children }: DialogProps) {
  const t = useText();
  const titleId = useId();
  const element = useRef<HTMLDialogElement>(null);

  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('.dialog-body :is(input, select, textarea, .cm-content)')?.focus();
    return () => dialog?.close();
  }, []);

  return createPortal(
    <dialog
      ref={element}
      className="dialog"
      data-size={size}
      aria-labelledby={titleId}
      onKeyDown={(event) => event.stopPropagation()}
      onCancel={(event) => {
        // A file input sends one too.
        if (event.target !== event.currentTarget) return;
        event.preventDefault();
        event.stopPropagation();
        onClose();
      }}
    >
      <form
        className="fill"
        noValidate
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          onSubmit?.();
        }}
      >
        <div className="dialog-header">
          <h2 id={titleId} className="truncate">
            {title}
          </h2>
          <IconButton label={t('close')} icon={<X />} onClick={onClose} />
        </div>
        <div className="dialog-body stack">{children}</div>
        {actions && (
          <div className="dialog-actions">
            <Button onClick={onClose}>{t('cancel')}</Button>
            {actions}
          </div>
        )}
      </form>
    </dialog>,
    document.body,
  );
}
