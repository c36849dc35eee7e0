import { CircleCheck, Info, LoaderCircle, type LucideIcon, OctagonAlert, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { ApiError } from '../api/http';
import type { List } from '../api/queries';
import { hasUnsaved } from '../lib/unsaved';
import { Button } from './Button';

const ICONS = { info: Info, good: CircleCheck, warn: TriangleAlert, bad: OctagonAlert };

export function Notice(props: {
  tone: keyof typeof ICONS;
  action?: ReactNode;
  children: ReactNode;
}): ReactNode {
  const Icon = ICONS[props.tone];
  return (
    <div className="notice" data-tone={props.tone} role={props.tone === 'bad' ? 'alert' : undefined}>
      <Icon />
      <div className="grow">{props.children}</div>
      {props.action}
    </div>
  );
}

/** An empty state, which says why there is nothing to show and what the user can do. */
export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <div>{children}</div>}
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <p className="loading" aria-busy>
      <LoaderCircle className="spin" /> Loading…
    </p>
  );
}

interface Loadable<Data> {
  data: Data | undefined;
  error: Error | null;
  refetch(): unknown;
}

/**
 * Shows a query's data or its error. The last data stays on screen below the error during an outage, and
 * while the page holds unsaved text, such as the edit of a document that somebody else has deleted.
 */
export function Loaded<Data>({
  query,
  children,
}: {
  query: Loadable<Data>;
  children(data: Data): ReactNode;
}): ReactNode {
  const { data, error } = query;
  const refused = error instanceof ApiError && !error.isTransient;
  if (data === undefined && !error) return <Loading />;
  return (
    <>
      {error && (
        <div className="failure">
          <Notice tone="bad" action={!refused && <Button onClick={() => query.refetch()}>Try again</Button>}>
            {error.message}
          </Notice>
        </div>
      )}
      {data !== undefined && (!refused || hasUnsaved()) && children(data)}
    </>
  );
}

/** Shows a list from `useList`, with a button for its next page. */
export function Paged<Item>(props: {
  list: List<Item>;
  empty: ReactNode;
  children(items: Item[]): ReactNode;
}): ReactNode {
  const { list, empty, children } = props;
  return (
    <Loaded query={list}>
      {(items) => (
        <>
          {items.length > 0 ? children(items) : empty}
          {list.hasNextPage && (
            <div className="more">
              <Button disabled={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
                Show more
              </Button>
            </div>
          )}
        </>
      )}
    </Loaded>
  );
}
