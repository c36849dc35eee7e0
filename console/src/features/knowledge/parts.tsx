import { skipToken } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { type List, useList } from '../../api/queries';
import type { ItemOf, ReplyOf } from '../../api/types';
import { Tabs } from '../../components/filters';
import { PageLink } from '../../components/PageLink';
import { Row } from '../../components/Table';
import { Time } from '../../components/Time';

export type DocumentRow = ItemOf<'list-documents'> & { excerpt?: string };
export type Document = ReplyOf<'read-document'>;
export type Memory = ItemOf<'recall-memories'>;

export const DOCUMENTS = { to: '/documents', label: 'Documents' };
export const MAX_DOCUMENT_LENGTH = 200_000;

export function KnowledgeTabs(): ReactNode {
  const tabs = [DOCUMENTS, { to: '/memories', label: 'Memories' }, { to: '/lookups', label: 'Lookups' }];
  return <Tabs label="Knowledge" tabs={tabs} />;
}

/** Who wrote it, and in which run. */
export function Origin({
  origin,
  author,
  runId,
  narrowedTo,
}: Pick<DocumentRow, 'origin' | 'author' | 'runId' | 'narrowedTo'>): ReactNode {
  const token = narrowedTo ? `, with a token narrowed to ${narrowedTo.join(', ')}` : '';
  const who = `${author ?? 'a deleted user'}${token}`;
  if (origin !== 'run')
    return (
      <span>
        {origin === 'import' ? 'Imported' : 'Written'} by {who}
      </span>
    );
  return (
    <span>
      Written by {runId ? <PageLink to={`/runs/${runId}`}>run {runId}</PageLink> : 'a run'}, as {who}
    </span>
  );
}

export function DocumentRows(props: {
  items: DocumentRow[];
  action?(item: DocumentRow): ReactNode;
}): ReactNode {
  const { items, action } = props;
  return (
    <ul className="rows">
      {items.map((item) => (
        <Row
          key={item.id}
          detail={
            <>
              <Origin {...item} />
              {item.source && ` · ${item.source}`}
            </>
          }
          end={action ? action(item) : <Time at={item.savedAt} />}
        >
          <Link className="item-link" to={`/documents/${item.id}`}>
            {item.title}
          </Link>
          {item.excerpt && <p className="plain">{item.excerpt}</p>}
        </Row>
      ))}
    </ul>
  );
}

/** The best matches, or all of them while nothing is searched for. */
export function useDocuments(query: string): List<DocumentRow> {
  const all = useList('list-documents', {}, { enabled: !query });
  const matches = useList('search-documents', query ? { query } : skipToken);
  return query ? matches : all;
}
