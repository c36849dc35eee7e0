import { ChevronLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useMayOpen } from './PageLink';

interface PageProps {
  title: string;
  /** The list that this item belongs to. */
  parent?: { to: string; label: string };
  /** A line below the title: badges, or what the page is for. */
  summary?: ReactNode;
  actions?: ReactNode;
  /** Limits the width, because forms and text are hard to read across a whole screen. */
  narrow?: boolean;
  children: ReactNode;
}

export function Page({ title, parent, summary, actions, narrow, children }: PageProps): ReactNode {
  const mayOpen = useMayOpen();
  return (
    <div className="page stack" data-narrow={narrow}>
      <title>{`${title} · Nocturne`}</title>
      <div className="page-head">
        <div className="grow">
          {parent && mayOpen(parent.to) && (
            <Link className="back" to={parent.to}>
              <ChevronLeft /> {parent.label}
            </Link>
          )}
          <h1>{title}</h1>
          {summary && <div className="row muted">{summary}</div>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

interface CardProps {
  title?: string;
  actions?: ReactNode;
  /** Removes the padding, so that a table or a list of rows reaches the card's edges. */
  flush?: boolean;
  children: ReactNode;
}

export function Card({ title, actions, flush, children }: CardProps): ReactNode {
  return (
    <section className="card">
      {title && (
        <div className="card-head">
          <h2>{title}</h2>
          {actions && <div className="row">{actions}</div>}
        </div>
      )}
      {flush ? children : <div className="padded stack">{children}</div>}
    </section>
  );
}

/** Names and values. One whose value is null, undefined, false or empty is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, value]) => value || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
