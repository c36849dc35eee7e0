import { createContext, type ReactNode, use } from 'react';
import { Link, type LinkProps } from 'react-router';
import { useCan } from '../api/session';
import type { Right } from '../api/types';
import { useIsVisible } from '../api/visible';

/** Gives the right that the page at an address needs. The shell provides it, because it knows the routes. */
export const RightForContext = createContext<(address: string) => Right | undefined>(() => undefined);

export function useMayOpen(): (address: string) => boolean {
  const can = useCan();
  const rightFor = use(RightForContext);
  return (address) => can(rightFor(address));
}

export type PageLinkProps = LinkProps & { to: string };

/** A link to a page that not everybody may open. The others see only its text. */
export function PageLink(props: PageLinkProps): ReactNode {
  const isVisible = useIsVisible(props.to);
  return useMayOpen()(props.to) && isVisible ? <Link {...props} /> : props.children;
}
