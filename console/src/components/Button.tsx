import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Link, type LinkProps } from 'react-router';

interface Look {
  variant?: 'primary' | 'danger' | 'quiet';
  /** With an icon alone, give an `aria-label`. It is also the tooltip. */
  icon?: LucideIcon;
}

export type ButtonProps = Look & ComponentProps<'button'>;

export function Button({ variant, icon: Icon, children, ...rest }: ButtonProps): ReactNode {
  return (
    <button type="button" className="button" data-variant={variant} title={rest['aria-label']} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function LinkButton({ variant, icon: Icon, children, ...rest }: Look & LinkProps): ReactNode {
  return (
    <Link className="button" data-variant={variant} {...rest}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
