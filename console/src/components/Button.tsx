import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Link } from 'react-router';
import { type PageLinkProps, useMayOpen } from './PageLink';

interface Look {
  variant?: 'primary' | 'danger' | 'quiet';
  /** With an icon alone, give an `aria-label`. It is also the tooltip. */
  icon?: LucideIcon;
}

export interface ButtonProps extends Look, ComponentProps<'button'> {
  /** It acts on every click of a quick series, as a zoom button should. */
  repeats?: boolean;
}

/**
 * A button ignores the second click of a double click. By then the first may have moved another row's button,
 * or a dialog's, under the pointer.
 */
export function Button({ variant, icon: Icon, repeats, onClick, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className="button"
      data-variant={variant}
      title={rest['aria-label']}
      onClick={(event) => (event.detail > 1 && !repeats ? event.preventDefault() : onClick?.(event))}
      {...rest}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

/** It is left out for a user who may not open its page. */
export function LinkButton({ variant, icon: Icon, children, ...rest }: Look & PageLinkProps): ReactNode {
  if (!useMayOpen()(rest.to)) return null;
  return (
    <Link className="button" data-variant={variant} {...rest}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
