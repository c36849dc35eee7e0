import { X } from 'lucide-react';
import { type ReactNode, useEffect, useId, useRef } from 'react';
import { createPortal } from 'react-dom';
import { mayDiscard } from '../lib/unsaved';
import { Button } from './Button';

export interface DialogProps {
  title: string;
  onClose(): void;
  wide?: boolean;
  children: ReactNode;
}

/** A modal dialog, open for as long as it is rendered. It asks before it closes over unsaved text. */
export function Dialog({ title, onClose, wide, children }: DialogProps): ReactNode {
  const titleId = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>('input, textarea, select')?.focus();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  const close = (): void => {
    // Escape has already closed it, and a browser does not always let a page prevent that.
    if (!dialog.current?.open) dialog.current?.showModal();
    if (mayDiscard(dialog.current)) onClose();
  };
  return createPortal(
    <dialog
      ref={dialog}
      data-wide={wide}
      aria-labelledby={titleId}
      onClose={(event) => event.target === dialog.current && close()}
    >
      <div className="dialog-head">
        <h2 id={titleId}>{title}</h2>
        <Button variant="quiet" icon={X} aria-label="Close" onClick={close} />
      </div>
      <div className="stack">{children}</div>
    </dialog>,
    document.body,
  );
}
